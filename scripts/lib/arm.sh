# shellcheck shell=bash disable=SC2030,SC2031
# The parts of `scripts/course arm`: a build of the simulator for Arm, beside the ordinary one.

# Installs the cross compiler, the emulator and the libraries, and names them in the environment.
use_arm_tools() {
  COURSE_ARM_TOOLS=$(tool_environment arm "g++ for Arm, and QEMU (about 160 MB to download)")
  COURSE_ARM_LIBRARIES=$(CONDA_SUBDIR=linux-aarch64 \
    tool_environment arm-libraries "the simulator's libraries for Arm (about 10 MB to download)")
  export COURSE_ARM_TOOLS COURSE_ARM_LIBRARIES COURSE_NATIVE_BUILD=$COURSE_BUILD \
    COURSE_ARM_BUILD=$COURSE_BUILD-arm COURSE_TEST_LAUNCHER=$COURSE_ROOT/scripts/arm/launch
}

# build_for_arm TARGET...: the simulator, and then these. The ordinary build must be configured.
build_for_arm() (
  export COURSE_BUILD=$COURSE_ARM_BUILD COURSE_CPU_LEVEL='' \
    CMAKE_TOOLCHAIN_FILE=$COURSE_ROOT/cmake/ArmCross.cmake
  build_targets cudart

  # The toolkit has no runtime for Arm, so the CUDA programs are linked with the simulator itself.
  ln -sf libcourse-cudart.so "$COURSE_BUILD/lib/libcudart.so"
  export NVCC_APPEND_FLAGS="--target-directory=x86_64-linux --cudadevrt=none \
    --library-path=\"$COURSE_BUILD/lib\" -Xlinker=--allow-shlib-undefined"
  build_targets "$@"
)

# Holds every suite to what a GPU gave. Like the next function, it adds a failed part to `failed`.
test_conformance_on_arm() {
  local recorded=$COURSE_ROOT/tests/conformance/recorded suites
  local -x COURSE_ARM_LOG=/dev/null COURSE_ARM_ONE_IN=1
  mapfile -t suites < <(basename -s .txt "$recorded"/*.txt)
  build_for_arm conformance-compare
  printf '%s\n' "${suites[@]}" | xargs -P "$(build_jobs)" -n 1 "$COURSE_TEST_LAUNCHER" \
    "$COURSE_BUILD/bin/conformance-compare" "$recorded" || failed+=(conformance)
}

# test_programs_on_arm PART: the tests of a part, with the Arm twins of their CUDA programs.
test_programs_on_arm() {
  local part=$1
  local -x COURSE_ARM_LOG=$COURSE_ARM_BUILD/$part.log
  build_targets "test-$part"
  build_for_arm "programs-$part"
  : >"$COURSE_ARM_LOG"
  ends_with_us ctest --test-dir "$COURSE_BUILD" --parallel "$(build_jobs)" --output-on-failure \
    --no-tests=error --tests-regex "^$part: " && [[ -s $COURSE_ARM_LOG ]] || failed+=("$part")
  say "$part: $(wc -l <"$COURSE_ARM_LOG") programs ran on Arm."
}
