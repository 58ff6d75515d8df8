# shellcheck shell=bash
# scripts/course sanitize address|thread [PART...]: the tests of the simulator, its runtime and the
# parsers, under ASan with UBSan or under TSan. Each has a build folder of its own, in which the
# simulator also checks its fast paths against their slow twins.

case ${1:-} in
  address) checks=address,undefined runtime=libasan.so parts=(sim workloads conformance device cudart ptx binary) ;;
  thread) checks=thread runtime=libtsan.so parts=(sim workloads device cudart) ;;
  *) fail "sanitize needs 'address' or 'thread'." ;;
esac
(($# == 1)) || parts=("${@:2}")
use_toolchain
COURSE_BUILD+=-$1
export CXXFLAGS="-fsanitize=$checks -fno-sanitize-recover=all -g1"
export COURSE_CMAKE_ARGS="${COURSE_CMAKE_ARGS:-} -DCOURSE_VERIFY_FAST_PATHS=ON"
build_targets "${parts[@]/#/test-}"

# The CUDA programs fault and leak on purpose. The simulator handles those faults itself, and
# allocates as it words them, which is safe enough for a signal that the thread itself raised.
COURSE_SANITIZER_RUNTIME=$("$CXX" -print-file-name="$runtime")
export COURSE_SANITIZER_RUNTIME ASAN_OPTIONS=handle_segv=0:detect_leaks=0:exitcode=99 \
  UBSAN_OPTIONS=print_stacktrace=1:exitcode=99 \
  TSAN_OPTIONS=halt_on_error=1:report_signal_unsafe=0:handle_segv=0:exitcode=99
names=${parts[*]}
# Only --verbose shows the checks that a sanitizer rules out, and why.
setarch -R ctest --test-dir "$COURSE_BUILD" --parallel "$(build_jobs)" --verbose \
  --no-tests=error --tests-regex "^(${names// /|}): " || exit 1
