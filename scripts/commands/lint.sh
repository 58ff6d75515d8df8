# shellcheck shell=bash
# scripts/course lint [FOLDER...]: the linters and type checks of every language here. Folders are
# named from the checkout's root, as in common/sim.

. "$COURSE_ROOT/scripts/lib/lint.sh"
. "$COURSE_ROOT/scripts/lib/python.sh"
tools=$(clang_tools)
use_toolchain
use_debugger_libraries
build_targets
cd "$COURSE_ROOT" || exit
set -- "${@%/}"
for folder in "$@"; do
  [[ -d $folder ]] || fail "there is no folder $folder in the checkout."
done

# The build's unity files, where it has them: that parses the library headers once for several files.
# They lie at the top of each part of common/, so a folder inside a part stands for all of it.
translation_units() {
  sed -nE 's/^ *"file": "(.*\.c(pp|xx))",?$/\1/p' "$COURSE_BUILD/compile_commands.json" |
    grep -v cmake_pch | sort -u | grep -F -f <(printf '/%s/\n' "${@:-common}" "${@:-tests}" |
    sed -E 's|^(/common/[^/]+/).*|\1|')
}

# Starters have gaps, and the CUDA programs that the tests run make mistakes on purpose.
cuda_sources() {
  find "$@" -name '*.cu' ! -path 'solutions/drills/*' \( -path 'common/*' -o -path 'solutions/*' -o -name bench.cu \)
}

# drills_as_one FILE PATTERN FOLDER...: writes a source that includes each matching file of the
# drills in a namespace of its own, so that their headers are parsed once. Prints its name, if there
# are such files.
drills_as_one() {
  local files index
  mapfile -t files < <(find "${@:3}" -path "$2" | sort)
  ((${#files[@]})) || return 0
  {
    grep -h '^#include' "${files[@]}" | sort -u
    for index in "${!files[@]}"; do
      printf 'namespace drill_%d {\n#include "%s"\n}\n' "$index" "$COURSE_ROOT/${files[index]}"
    done
  } >"$1"
  echo "$1"
}

# tidy COUNT [OPTION...]: runs clang-tidy on each COUNT lines of arguments from stdin.
tidy() {
  xargs -d '\n' -r -P "$(build_jobs)" -n "$1" "$tools/clang-tidy" --quiet \
    --config-file=.clang-tidy "${@:2}"
}

mapfile -t host_flags < <(clang_host_flags)
failed=()

say "clang-format"
find_sources "$@" | xargs -0 -r "$tools/clang-format" --dry-run -Werror || failed+=(clang-format)

if (($# == 0)); then
  say shellcheck
  find_shell_scripts | xargs -0 "$tools/shellcheck" --external-sources || failed+=(shellcheck)

  say "eslint and tsc"
  . "$COURSE_ROOT/scripts/lib/node.sh"
  use_node
  eslint --config tests/site/eslint.config.js --max-warnings 0 docs/book tests/site \
    common/replay/page tests/debugger ||
    failed+=(eslint)
  tsc --noEmit --allowJs --checkJs --strict --target es2022 docs/book/course.js \
    common/replay/page/*.mjs || failed+=(tsc)

  say "ruff and mypy"
  lint_python || failed+=("ruff or mypy")

  say actionlint
  lint_workflows || failed+=(actionlint)
fi

say "clang-tidy, C++"
{ translation_units "$@" || true; } |
  tidy 1 -p "$COURSE_BUILD" "${host_flags[@]/#/--extra-arg=}" --extra-arg=-w || failed+=(clang-tidy)

(($#)) || set -- common solutions tests
checks=$(drills_as_one "$COURSE_BUILD/drill-checks.cpp" 'tests/drills/*/checks.cpp' "$@")
[[ -z $checks ]] || "$tools/clang-tidy" --quiet --config-file=.clang-tidy "$checks" -- \
  "${host_flags[@]}" -std=c++20 -w -Icommon || failed+=("clang-tidy on the drills")

say "clang-tidy, CUDA"
mapfile -t cuda_flags < <(clang_cuda_flags)
{
  cuda_sources "$@"
  drills_as_one "$COURSE_BUILD/drill-solutions.cu" 'solutions/drills/*.cu' "$@"
} | while IFS= read -r file; do
  printf '%s\n' "$file" -- "${host_flags[@]}" "${cuda_flags[@]}" -w "-I$(starter_folder "$file")/"
done | tidy $((${#host_flags[@]} + ${#cuda_flags[@]} + 4)) || failed+=("clang-tidy on CUDA")

((${#failed[@]} == 0)) || { say "Failed: ${failed[*]}" && exit 1; }
