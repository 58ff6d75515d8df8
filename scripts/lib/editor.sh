# shellcheck shell=bash
# Writes the flags that .clangd points editors to. They outlive `make clean`.

# Lines from stdin as the items of a JSON array.
json_items() { sed -E 's/["\\]/\\&/g; s/.*/"&"/; $!s/$/,/'; }

# solution_commands FLAGS: a compilation database. Each solution has its headers in its starter.
solution_commands() {
  local folder separator=
  echo '['
  for folder in "$COURSE_ROOT"/solutions/*/; do
    # clangd takes the flags of the nearest entry for the files that are not listed.
    printf '%s{"directory": %s, "file": "any.cu", "arguments": [%s]}\n' "$separator" \
      "$(json_items <<<"$folder")" \
      "$(printf '%s\n' clang++ "$1" "-I$(starter_folder "$folder")/" any.cu | json_items)"
    separator=,
  done
  echo ']'
}

write_editor_flags() {
  local folder=$COURSE_ROOT/.cache/editor host cuda
  can_write "$folder" || cannot_write "$folder" "$COURSE_ROOT/.cache"
  mkdir -p "$folder"/{host,cuda,solutions}
  host=$(clang_host_flags)
  cuda=$host$'\n'$(clang_cuda_flags)
  write_atomically "$folder/cuda/compile_flags.txt" "$cuda"
  write_atomically "$folder/solutions/compile_commands.json" "$(solution_commands "$cuda")"
  write_atomically "$folder/host/compile_flags.txt" "$(printf '%s\n' "$host" -xc++ -std=c++20 \
    "-isystem$(toolkit_folder)/include" "-I$COURSE_ROOT/common")"
}
