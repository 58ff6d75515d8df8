# shellcheck shell=bash
# scripts/course fuzz [SECONDS] [TARGET...]: runs libFuzzer on the parsers, under ASan and UBSan, for
# a minute each. What it has learnt stays in its build folder, for the next run to go on from.

declare -A reader_of=([fatbin]=device_code [elf]=device_code [cubin]=device_code
  [dwarf]=host_lines [listing]=listing [ptx]=ptx)
all_targets=(fatbin elf cubin dwarf listing ptx)
seconds=60
if [[ ${1:-} =~ ^[1-9][0-9]{0,6}$ ]]; then
  seconds=$1
  shift
fi
(($#)) || set -- "${all_targets[@]}"
for target in "$@"; do
  [[ -n $target && -n ${reader_of[$target]:-} ]] ||
    fail "there is no fuzz target '$target'." "There are: ${all_targets[*]}."
done

# make_seeds TARGET: real files of its kind, in the working directory.
make_seeds() {
  local mode version
  cp "$COURSE_ROOT"/tests/binary/programs/{small,varied}.cu .
  case $1 in
    fatbin)
      for mode in none size speed; do
        nvcc -fatbin -arch=sm_80 "--compress-mode=$mode" -Xfatbin -compress-all small.cu -o "$mode"
      done
      ;;
    elf)
      nvcc -c -arch=sm_80 small.cu -o a-name-too-long-for-its-header.o
      ar rcS archive ./*.o
      nvcc -rdc=true -arch=sm_90 -cudart=shared -cudadevrt=none -Xlinker=-s,-z,noseparate-code \
        small.cu -o program
      ;;
    cubin)
      nvcc -cubin -lineinfo -arch=sm_86 varied.cu -o lines
      nvcc -cubin -G -arch=sm_90 small.cu -o debug
      ;;
    dwarf)
      for version in 3 5; do
        "$NVCC_CCBIN" "-gdwarf-$version" -shared -Wl,-z,noseparate-code -D__global__= -xc++ \
          small.cu -o "version-$version"
      done
      ;;
    listing)
      nvcc -ptx -lineinfo -arch=sm_86 varied.cu -o - | sed -n '/^.visible .entry _ZN5/,$p' >ptx
      nvcc -cubin -lineinfo -arch=sm_86 small.cu
      nvdisasm --print-code --print-line-info-inline small.cubin >sass
      rm small.cubin
      ;;
    ptx)
      cp "$COURSE_ROOT"/tests/{ptx/sample,fuzz/rare}.ptx .
      nvcc -ptx -G -arch=sm_90 small.cu
      ;;
  esac
  rm ./*.cu
}

clang=$(clang_tools)/clang++-22
[[ -x $clang ]] || fail "the fuzzers need clang, and $clang is missing." \
  "Delete ${clang%/bin/*}, and this command installs it again."
use_toolchain
COURSE_BUILD+=-fuzz
# Warnings are left to g++ and the linter. Without a symbolizer of clang's, addr2line names the lines.
CXXFLAGS="$(clang_host_flags | tr '\n' ' ') -fsanitize=fuzzer-no-link,address,undefined"
export CXX=$clang CXXFLAGS="$CXXFLAGS -fno-sanitize-recover=all -O1 -g1 -gdwarf-4 -w" \
  ASAN_OPTIONS=allow_addr2line=1 UBSAN_OPTIONS=print_stacktrace=1

status=0
for target in "$@"; do
  fuzzer=fuzz-${reader_of[$target]}
  folder=$COURSE_BUILD/fuzzing/$target
  build_targets "$fuzzer"
  mkdir -p "$folder"/{seeds,corpus}
  (cd "$folder/seeds" && make_seeds "$target")
  say "Fuzzing $target for $seconds s"
  # No input here is over 64 KiB, so these limits are far beyond what a reader can have use for.
  if "$COURSE_BUILD/bin/$fuzzer" "-max_total_time=$seconds" -max_len=65536 -timeout=10 \
    -malloc_limit_mb=64 "-artifact_prefix=$folder/" "$folder"/{corpus,seeds} 2>"$folder/log"; then
    sed -nE "s/^#([0-9]+)\s+DONE +cov: ([0-9]+).*/$target: \1 inputs, \2 edges, no failure/p" \
      "$folder/log"
  else
    status=1
    # Without its progress, and with the first ten frames of each stack.
    grep -vE '^(#[0-9]|INFO|\s+NEW_FUNC|\s+#[0-9]{2})' "$folder/log" | tail -n 60 >&2
    say "$target: failed. To see it again, give that file to $COURSE_BUILD/bin/$fuzzer."
  fi
done
exit "$status"
