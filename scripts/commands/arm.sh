# shellcheck shell=bash
# scripts/course arm [conformance|sim|cudart]...: builds the simulator for Arm on an x86-64 machine,
# and tests it under QEMU. The tests of sim and cudart run as usual, but each CUDA program that they
# start is replaced by its twin for Arm. QEMU takes half a second for each of some 600 programs, so
# COURSE_ARM_ONE_IN=4 replaces only one in four.

. "$COURSE_ROOT/scripts/lib/arm.sh"

(($#)) || set -- conformance sim cudart
for part in "$@"; do
  [[ $part =~ ^(conformance|sim|cudart)$ ]] ||
    fail "arm has no part '$part'." "It can test conformance, sim and cudart."
done
[[ ${COURSE_ARM_ONE_IN:-1} =~ ^[1-9][0-9]{0,3}$ ]] ||
  fail "COURSE_ARM_ONE_IN is '$COURSE_ARM_ONE_IN'." "It must be a whole number from 1 to 9999."
[[ $(uname -m) == x86_64 ]] ||
  fail "arm is for x86-64 machines." "On an Arm machine, 'make test' tests the same without QEMU."

# The recordings are of CUDA 13.0, and the cross build knows the layout of conda-forge's toolkit.
unset COURSE_ACTIVE
export COURSE_CUDA=13.0 COURSE_TOOLCHAIN=conda
use_toolchain
build_targets
use_arm_tools

failed=()
for part in "$@"; do
  case $part in
    conformance) test_conformance_on_arm ;;
    *) test_programs_on_arm "$part" ;;
  esac
done
((${#failed[@]} == 0)) || { say "Failed on Arm: ${failed[*]}" && exit 1; }
