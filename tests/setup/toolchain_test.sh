#!/usr/bin/env bash
# Choosing and installing the toolchain.
# shellcheck source=tests/setup/harness.sh
. "$(dirname "$0")/harness.sh"

# add_system_toolchain CUDA
add_system_toolchain() {
  local tool
  stand_in nvcc <<<"echo 'Cuda compilation tools, release $1, V$1.88'"
  for tool in cuobjdump nvdisasm g++; do stand_in "$tool" <<<'echo 1.2.3'; done
  ln -s "$real_cmake" "$real_ninja" "$machine/bin"
}

expect_installs() {
  add_package_manager
  run scripts/course exec nvcc
  expect_in "$(<"$machine/installs")" "$1"
}

test_without_a_GPU_it_installs_CUDA_13_from_conda_forge_alone() {
  expect_installs "--override-channels --channel conda-forge cuda-version=13.0 gxx=15"
  expect_in "$err" "MB to download"
  expect_equal "$out" 1.2.3
}

test_a_new_driver_and_GPU_get_CUDA_13() {
  add_gpu 580.65.06 7.5 "Tesla T4"
  expect_installs cuda-version=13.0
}

test_an_old_driver_gets_CUDA_12_9_and_a_compiler_that_it_supports() {
  add_gpu 575.57.08 8.6 "NVIDIA GeForce RTX 3090"
  expect_installs "cuda-version=12.9 gxx=14"
  expect_in "$err" "driver 575.57.08 is older than the 580"
}

test_an_old_GPU_gets_CUDA_12_9() {
  add_gpu 580.65.06 6.1 "NVIDIA GeForce GTX 1080"
  expect_installs cuda-version=12.9
  expect_in "$err" "GTX 1080 has compute capability 6.1"
}

test_compute_capability_12_is_newer_than_7_5() {
  add_gpu 580.65.06 12.0 "NVIDIA GeForce RTX 5090"
  expect_installs cuda-version=13.0
}

test_a_driver_too_old_to_report_compute_capability_gets_CUDA_12_9() {
  stand_in nvidia-smi <<<"[[ \$1 != *compute_cap* ]] && echo '470.82.01, 1, Tesla K80'"
  expect_installs cuda-version=12.9
}

test_an_nvidia_smi_that_fails_counts_as_no_GPU() {
  stand_in nvidia-smi <<<'echo "NVIDIA-SMI has failed"; exit 9'
  expect_installs cuda-version=13.0
}

test_COURSE_CUDA_forces_the_version() {
  COURSE_CUDA=12.9 expect_installs cuda-version=12.9
  COURSE_CUDA=11.8 run scripts/course exec nvcc
  expect_status 2
  expect_in "$err" "It can be 13.0 or 12.9"
}

test_conda_serves_when_there_is_no_micromamba() {
  add_package_manager
  mv "$machine/bin/micromamba" "$machine/bin/conda"
  run scripts/course exec nvcc
  expect_status 0
  expect_in "$(<"$machine/installs")" "conda create"
}

test_a_complete_system_is_used_with_its_own_flags_and_nothing_is_installed() {
  add_package_manager && add_system_toolchain 13.0
  CMAKE_PREFIX_PATH=/libs LDFLAGS=-L/libs/lib run scripts/course exec env
  expect_in "$out" "COURSE_ACTIVE=system 13.0"
  expect_in "$out" CMAKE_PREFIX_PATH=/libs
  expect_in "$out" LDFLAGS=-L/libs/lib
  expect test ! -e "$machine/installs"
}

test_a_system_without_cuobjdump_is_passed_over_and_does_not_leak_in() {
  add_package_manager && add_system_toolchain 13.0
  rm "$machine/bin/cuobjdump"
  LIBRARY_PATH=/leak CPATH=/leak LDFLAGS=/leak NVCC_APPEND_FLAGS=/leak CUDA_HOME=/leak \
    run scripts/course exec env
  expect_in "$err" "it lacks cuobjdump"
  expect_in "$out" "NVCC_CCBIN=$HOME/.cache/kernel-to-cubin/cuda13.0-"
  expect_not_in "$out" /leak
}

test_a_system_that_lacks_a_library_says_which() {
  add_system_toolchain 13.0
  echo 'find_package(Catch99 REQUIRED)' >>cmake/probe/CMakeLists.txt
  COURSE_TOOLCHAIN=system run scripts/course exec nvcc
  expect_status 2
  expect_in "$err" Catch99
}

test_a_system_CUDA_13_is_passed_over_when_the_driver_is_too_old_for_it() {
  add_system_toolchain 13.0 && add_gpu 550.54.14 8.0 "NVIDIA A100"
  expect_installs cuda-version=12.9
}

test_a_command_inside_a_command_keeps_the_toolchain() {
  add_package_manager
  run scripts/course exec scripts/course exec env
  expect_in "$out" "COURSE_ACTIVE=conda 13.0"
}

test_two_checkouts_share_one_toolchain() {
  add_package_manager && make_checkout "$machine/other"
  run scripts/course exec nvcc
  run "$machine/other/scripts/course" exec nvcc
  expect_equal "$out$err" 1.2.3
  expect_equal "$(wc -l <"$machine/installs")" 1
}

test_a_deleted_toolchain_is_installed_again() {
  add_package_manager
  run scripts/course exec nvcc
  rm -r "$HOME"/.cache/kernel-to-cubin/cuda13.0-*/
  run scripts/course exec nvcc
  expect_equal "$out" 1.2.3
}

test_a_cache_path_that_the_compiler_cannot_use_is_refused() {
  COURSE_CACHE="$machine/my cache" run scripts/course exec nvcc
  expect_status 2
  expect_in "$err" "The compilers cannot run from"
}

test_a_killed_set_up_leaves_no_process_and_is_finished_by_the_next_command() {
  add_package_manager
  hang >"$machine/during-install"
  scripts/course exec nvcc &>/dev/null &
  eventually test -e "$machine/started"
  kill -KILL "$!" && wait 2>/dev/null
  eventually hanger_has_ended
  rm "$machine/during-install"
  run scripts/course exec nvcc
  expect_equal "$out" 1.2.3
}

test_a_failed_set_up_names_the_cause_and_so_does_doctor() {
  local words cause
  add_package_manager
  while IFS='|' read -r words cause; do
    echo "echo '$words' >&2; exit 1" >"$machine/during-install"
    run scripts/course exec nvcc
    expect_status 2
    expect_in "$err" "set-up failed: $cause"
    run scripts/course doctor
    expect_status 2
    expect_in "$out" "$cause"
  done <<'CASES'
write failed: No space left on device|the disk is full
Download error (6) Could not resolve hostname|conda-forge could not be reached
Download error (60) SSL peer certificate was not OK|a certificate was refused
Could not solve for environment specs|conda-forge has no such set of packages
CASES
}

test_doctor_installs_nothing_and_lists_the_tools_once_they_are_there() {
  add_package_manager
  run scripts/course doctor
  expect_in "$out" "Not set up"
  expect test ! -e "$machine/installs"
  run scripts/course exec nvcc
  run scripts/course doctor
  expect_status 0
  expect_in "$out" "ok cuobjdump 1.2.3"
  rm "$HOME"/.cache/kernel-to-cubin/*/bin/nvdisasm
  run scripts/course doctor
  expect_status 2
  expect_in "$out" "FIX nvdisasm Missing or broken. Delete"
}

test_doctor_finds_a_toolkit_that_is_too_new_for_the_driver() {
  add_gpu 550.54.14 8.0 "NVIDIA A100"
  COURSE_CUDA=13.0 run scripts/course doctor
  expect_status 2
  expect_in "$out" "FIX driver The toolkit is CUDA 13.0, but driver 550.54.14 is older"
}

test_the_processor_level_needs_every_feature_of_that_level() {
  local v3="fpu avx avx2 bmi1 bmi2 f16c fma abm movbe xsave"
  # shellcheck source=scripts/lib/machine.sh
  . scripts/lib/machine.sh
  expect_equal "$(cpu_level <(echo "flags : $v3 avx512f avx512bw avx512cd avx512dq avx512vl"))" x86-64-v3
  expect_equal "$(cpu_level <(echo "flags : $v3"))" x86-64-v3
  expect_equal "$(cpu_level <(echo "flags : fpu sse4_2 avx"))" ""
  expect_equal "$(cpu_level <(echo "Features : fp asimd"))" ""
}

run_tests
