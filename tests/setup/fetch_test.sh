#!/usr/bin/env bash
# Packages that are fetched on first use.
# shellcheck source=tests/setup/harness.sh
. "$(dirname "$0")/harness.sh"

last_install() { tail -n 1 "$machine/installs"; }

test_headers_come_once_and_without_their_libraries_after_a_line_that_says_how_much() {
  add_package_manager
  run scripts/course fetch headers
  expect_in "$err" "under 1 MB to download"
  expect_in "$(last_install)" "--no-deps cuda-version=13.0"
  expect test "$out" -ef build/*/fetched/headers
  run scripts/course fetch headers
  expect_status 0
  expect_equal "$err" ""
}

test_NVRTC_has_the_version_of_the_toolkit() {
  add_package_manager
  COURSE_CUDA=12.9 run scripts/course fetch nvrtc
  expect_in "$(last_install)" "conda-forge cuda-version=12.9 cuda-nvrtc"
}

test_each_set_of_Python_packages_has_one_environment_whatever_their_order() {
  add_package_manager
  run scripts/course fetch python scipy pillow=11
  local both=$out
  expect_in "$(last_install)" "pillow=11 scipy"
  run scripts/course fetch python pillow=11 scipy scipy
  expect_equal "$out" "$both"
  run scripts/course fetch python
  expect test "$out" != "$both"
}

test_only_the_name_of_a_package_reaches_the_package_manager() {
  local word
  add_package_manager
  for word in --file=list.txt other::scipy "two words" ./local.conda ""; do
    run scripts/course fetch python "$word"
    expect_status 2
    expect_in "$err" "is not the name of a package"
  done
}

test_a_package_that_does_not_exist_is_named() {
  add_package_manager
  run scripts/course fetch python
  echo "echo '    └─ scipi =* * does not exist (perhaps a typo).'; exit 1" >"$machine/during-install"
  run scripts/course fetch python scipi
  expect_status 2
  expect_in "$err" "conda-forge has no package scipi for this machine"
}

run_tests
