#!/usr/bin/env bash
# Building and starting the command line tool, wherever the checkout is and whatever befell it.
# shellcheck source=tests/setup/harness.sh
. "$(dirname "$0")/harness.sh"

test_only_the_command_writes_to_stdout_and_a_second_run_is_silent() {
  add_package_manager
  run scripts/course grade --json
  expect_equal "$out" "[grade --json] in $PWD"
  expect_in "$err" Building
  run scripts/course grade --json
  expect_equal "$err" ""
}

test_make_forwards_the_lesson_and_the_device() {
  add_package_manager
  run make
  expect_in "$out" "[progress]"
  run make lesson-5 DEVICE=sim:sm_90
  expect_in "$out" "[lesson 5 --device sim:sm_90]"
  run make solution-05 hint-05 reset-05
  expect_in "$out" "[solution 05] in $PWD [hint 05] in $PWD [reset 05]"
  run make lesson05
  expect_status 2
  expect_in "$err" "make help"
}

test_help_needs_no_set_up_and_fits_80_columns() {
  local word
  for word in '' help --help; do
    run scripts/course $word
    expect_in "$out" "make lesson-05"
    expect_equal "$err$(grep '.\{81\}' <<<"$out")" ""
  done
}

test_it_works_from_another_folder_and_through_a_link() {
  add_package_manager
  ln -s "$PWD/scripts/course" "$machine/bin/linked"
  cd / && run linked inspect x
  expect_equal "$out" "[inspect x] in $machine/course"
}

test_a_checkout_moved_to_a_path_with_spaces_and_accents_builds_again() {
  add_package_manager
  run make
  mv "$machine/course" "$machine/cours à moi" && cd "$machine/cours à moi" || return
  echo 'echo changed' >>course.sh
  run make
  expect_in "$out" "[progress] in $machine/cours à moi changed"
}

test_a_path_that_the_compilers_cannot_take_is_refused_and_doctor_says_so() {
  local sign
  add_package_manager
  for sign in "'" '#' ',' '[' ':' "\\"; do
    mv "$PWD" "$machine/a${sign}b" && cd "$machine/a${sign}b" || return
    run scripts/course lesson 01
    expect_status 2
    expect_in "$err" "a path that has $sign in it"
  done
  run scripts/course doctor
  expect_status 2
  expect_in "$out" "Rename or move it"
}

test_a_build_that_was_killed_with_ninja_is_finished_by_the_next_command() {
  add_package_manager
  hang >during-build
  setsid scripts/course progress &>/dev/null &
  eventually test -e "$machine/started"
  { kill -KILL -- "-$!" && wait; } 2>/dev/null
  kill -KILL "$(<"$machine/started")"
  : >during-build
  run scripts/course progress
  expect_status 0
}

test_Ctrl_C_or_a_kill_during_a_build_leaves_no_process_and_blames_nothing() {
  local signal whom
  add_package_manager
  hang >during-build
  # Ctrl-C goes to the whole group, and a background job would ignore it.
  while read -r signal whom; do
    env --default-signal=INT setsid scripts/course progress &>"$machine/printed" &
    eventually test -e "$machine/started"
    kill "-$signal" -- "$whom$!" && wait 2>/dev/null
    eventually hanger_has_ended
    expect flock --wait 60 build/*/build.lock bash -c :
    expect_not_in "$(<"$machine/printed")" failed
    rm "$machine/started"
  done <<<$'INT -\nTERM\nKILL'
  : >during-build
  run scripts/course progress
  expect_status 0
}

test_a_full_disk_is_named_and_the_next_command_finishes_the_build() {
  add_package_manager
  echo 'echo object >/dev/full' >during-build
  run scripts/course lesson 01
  expect_status 2
  expect_in "$err" "the disk is full"
  : >during-build
  run scripts/course lesson 01
  expect_status 0
}

test_a_build_folder_that_is_read_only_in_whole_or_in_part_is_named_with_the_cure() {
  local part command
  add_package_manager
  run make
  for part in '-R build' "$(echo build/*/)" "$(echo build/*/build.lock)" "$(echo build/*/build.log)" \
    "-R $(echo build/*/bin)"; do
    for command in progress clean; do
      [[ $command == progress || $part == '-R build' ]] || continue
      echo ": $part" >>course.sh
      # shellcheck disable=SC2086
      chmod a-w $part
      run as_ordinary_user scripts/course $command
      expect_status 2
      expect_in "$err" "course: cannot write"
      expect_in "$err" "chmod -R u+w"
      expect_not_in "$err" "Permission denied"
      chmod -R u+w build
    done
  done
  run as_ordinary_user scripts/course progress
  expect_status 0
}

test_a_read_only_folder_for_the_editors_flags_does_not_stop_a_command() {
  add_package_manager
  mkdir -m a-w .cache
  run as_ordinary_user scripts/course progress
  expect_status 0
  expect_not_in "$err" "Permission denied"
}

test_two_commands_at_once_install_and_build_once() {
  add_package_manager
  echo "echo >>'$machine/builds'; sleep 1" >during-build
  scripts/course progress &>/dev/null &
  run scripts/course progress
  expect_status 0
  expect wait "$!"
  expect_equal "$(cat "$machine/installs" "$machine/builds" | wc -l)" 2
}

test_a_failed_build_shows_the_error_and_does_not_blame_the_learner() {
  add_package_manager
  echo 'echo "sim.cpp:1: error: broken"; exit 1' >during-build
  run scripts/course lesson 01
  expect_status 2
  expect_equal "$out" ""
  expect_in "$err" "sim.cpp:1: error: broken"
  expect_in "$err" "No exercise of yours"
}

test_clean_keeps_answers_progress_and_the_toolchain() {
  add_package_manager
  mkdir -p lessons/01 .course && touch lessons/01/add.cu .course/progress
  run make
  run make clean
  expect test ! -e build -a -e lessons/01/add.cu -a -e .course/progress
  run make
  expect_status 0
  expect_equal "$(wc -l <"$machine/installs")" 1
}

run_tests
