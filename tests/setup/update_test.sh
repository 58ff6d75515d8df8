#!/usr/bin/env bash
# `make update`, between a clone and a course that has moved on.
real_tools=("$(type -P git)" "$(type -P xargs)" "$(type -P date)" "$(type -P rmdir)" "$(type -P echo)")
# shellcheck source=tests/setup/harness.sh
. "$(dirname "$0")/harness.sh"

answer=lessons/01-add/add.cu

commit_all() { git add -A && git -c user.name=a -c user.email=a@localhost commit -qm change; }

clone_course() {
  ln -s "${real_tools[@]}" "$machine/bin"
  mkdir -p lessons/01-add lessons/02-scale
  echo starter | tee $answer lessons/02-scale/scale.cu lessons/01-add/README.md >tool.txt
  echo /.course/ >.gitignore
  git init -q -b main && commit_all
  git clone -q "file://$PWD" "$machine/mon cours à moi" && cd "$machine/mon cours à moi" || exit
}

# upstream TEXT FILE...: the newer course has this text in these files.
upstream() { (cd "$machine/course" && echo "$1" | tee "${@:2}" >/dev/null && commit_all); }

# upstream_moves FROM TO...: the newer course has renamed these folders or files.
upstream_moves() {
  (cd "$machine/course" && while (($#)); do mv "$1" "$2" && shift 2; done && commit_all)
}

test_it_says_when_there_is_nothing_new() {
  clone_course
  run make update
  expect_in "$out" "up to date"
}

test_an_edited_starter_that_changed_upstream_keeps_the_answer_and_all_else_is_new() {
  clone_course
  echo mine >$answer
  upstream newer $answer lessons/02-scale/scale.cu tool.txt 'new file.txt'
  run make update
  expect_status 0
  expect_equal "$(cat $answer .course/backups/update-*/$answer | xargs)" "mine mine"
  expect_equal "$(cat lessons/02-scale/scale.cu tool.txt 'new file.txt' | xargs)" "newer newer newer"
  expect_in "$out" "make reset-01"
  expect_equal "$(git status --short --branch | xargs)" "## main...origin/main M $answer"
}

test_answers_that_were_committed_are_kept_through_two_updates() {
  clone_course
  echo mine >$answer && commit_all
  for version in second third; do
    upstream $version $answer tool.txt
    run make update
    expect_status 0
    expect_equal "$(cat $answer tool.txt | xargs)" "mine $version"
    expect_equal "$(git status --short)" ""
  done
  expect git merge-base --is-ancestor origin/main HEAD
}

test_notes_in_a_lessons_text_go_to_the_backup() {
  clone_course
  echo notes >lessons/01-add/README.md
  upstream newer lessons/01-add/README.md
  run make update
  expect_equal "$(cat {.,.course/backups/*}/lessons/01-add/README.md | xargs)" "newer notes"
}

test_a_file_of_mine_survives_a_new_one_of_its_name_and_a_lesson_that_is_gone() {
  clone_course
  echo mine | tee $answer >lessons/02-scale/extra.cu
  rm -r "$machine/course/lessons/01-add"
  upstream newer lessons/02-scale/extra.cu
  run make update
  expect_status 0
  expect_equal "$(cat $answer lessons/02-scale/extra.cu | xargs)" "mine mine"
  expect test ! -e lessons/01-add/README.md
}

test_a_clash_outside_the_lessons_changes_nothing() {
  clone_course
  echo mine >tool.txt
  upstream newer tool.txt $answer
  for state in edited committed; do
    [[ $state == edited ]] || commit_all
    run scripts/course update
    expect_status 2
    expect_in "$err" "you changed tool.txt"
    expect_equal "$(cat tool.txt $answer | xargs)" "mine starter"
  done
}

test_an_update_that_was_killed_half_way_is_finished_by_the_next() {
  clone_course
  echo mine >$answer
  upstream newer $answer lessons/02-scale/scale.cu tool.txt
  mv "$machine/bin/mv" "$machine/mv"
  stand_in mv <<<"'$machine/mv' \"\$@\"; kill -KILL \$PPID"
  run scripts/course update
  expect_equal "$(cat $answer lessons/02-scale/scale.cu tool.txt | xargs)" "mine newer starter"
  ln -sf "$machine/mv" "$machine/bin/mv"
  run scripts/course update
  expect_equal "$(cat $answer lessons/02-scale/scale.cu tool.txt | xargs)" "mine newer newer"
  expect_equal "$(git status --short | xargs)" "M $answer"
}

test_a_change_that_was_only_staged_goes_to_the_backup() {
  clone_course
  echo staged | tee $answer >lessons/02-scale/scale.cu && git add -A
  echo mine >$answer && echo starter >lessons/02-scale/scale.cu
  upstream newer $answer lessons/02-scale/scale.cu
  run make update
  expect_status 0
  expect_equal "$(cat $answer lessons/02-scale/scale.cu | xargs)" "mine newer"
  expect_equal "$(cat .course/backups/*/staged/{$answer,lessons/02-scale/scale.cu} | xargs)" \
    "staged staged"
  expect_in "$out" "staged/$answer"
}

test_a_staged_clash_outside_the_lessons_changes_nothing() {
  clone_course
  echo staged >tool.txt && git add -A && echo starter >tool.txt
  upstream newer tool.txt
  run scripts/course update
  expect_status 2
  expect_equal "$(git show :tool.txt)" staged
}

test_an_answer_and_my_own_files_follow_a_renamed_lesson() {
  clone_course
  echo mine | tee $answer lessons/01-add/README.md >'lessons/01-add/my notes.txt'
  upstream_moves lessons/01-add lessons/01-sum
  run make update
  expect_status 0
  expect_equal "$(cat lessons/01-sum/{add.cu,'my notes.txt',README.md} | xargs)" "mine mine starter"
  expect_equal "$(cat .course/backups/*/lessons/01-add/{add.cu,README.md} | xargs)" "mine mine"
  expect test ! -e lessons/01-add
  expect_in "$out" "is now lessons/01-sum/add.cu"
  expect_not_in "$out" "has changed"
}

test_an_answer_to_a_drill_is_kept_and_follows_its_new_name() {
  clone_course
  mkdir -p "$machine/course/lessons/drills/flip"
  upstream "a starter" lessons/drills/flip/flip.cu
  run make update
  echo mine >lessons/drills/flip/flip.cu
  upstream_moves lessons/drills/flip lessons/drills/mirror
  run make update
  upstream newer lessons/drills/mirror/flip.cu
  run make update
  expect_status 0
  expect_equal "$(cat lessons/drills/mirror/flip.cu)" mine
  expect_in "$out" "make reset-mirror"
}

test_committed_answers_follow_lessons_that_swap_numbers_and_get_new_starters() {
  clone_course
  echo first >$answer && echo second >lessons/02-scale/scale.cu && commit_all
  upstream_moves lessons/01-add lessons/02-add lessons/02-scale lessons/01-multiply
  upstream newer lessons/02-add/add.cu
  run make update
  expect_status 0
  expect_equal "$(cat lessons/02-add/add.cu lessons/01-multiply/scale.cu | xargs)" "first second"
  expect_equal "$(echo lessons/*)$(git status --short)" "lessons/01-multiply lessons/02-add"
  expect_in "$out" "make reset-02"
}

test_an_answer_follows_a_renamed_file() {
  clone_course
  echo mine >$answer
  upstream_moves $answer lessons/01-add/sum.cu
  run make update
  expect_equal "$(cat lessons/01-add/*.cu)" mine
  expect_equal "$(git status --short | xargs)" "M lessons/01-add/sum.cu"
}

test_a_moved_answer_that_the_lesson_no_longer_has_is_kept_and_named() {
  clone_course
  echo mine >$answer
  upstream_moves lessons/01-add lessons/01-sum lessons/01-sum/add.cu lessons/gone.txt
  run make update
  expect_equal "$(cat lessons/01-sum/add.cu)" mine
  expect_in "$out" "no longer grades"
}

test_a_moved_answer_never_replaces_another_file_of_mine() {
  clone_course
  mkdir lessons/01-sum && echo other >lessons/01-sum/add.cu && echo mine >$answer
  upstream_moves lessons/01-add lessons/01-sum
  run make update
  expect_status 0
  expect_equal "$(cat $answer lessons/01-sum/add.cu | xargs)" "mine other"
  expect_in "$out" "$answer stays"
}

test_an_update_killed_after_any_move_still_brings_the_answer_to_the_renamed_lesson() {
  clone_course
  echo mine >$answer
  upstream_moves lessons/01-add lessons/01-sum
  mv "$machine/bin/mv" "$machine/mv"
  stand_in mv <<<"'$machine/mv' \"\$@\"; kill -KILL \$PPID"
  for _ in 1 2 3 4 5; do run scripts/course update; done
  expect_in "$out" "up to date"
  expect_equal "$(cat lessons/01-sum/add.cu)" mine
  expect test ! -e lessons/01-add
}

test_a_folder_that_cannot_be_written_stops_the_update_before_it_changes_anything() {
  local folder
  clone_course
  mkdir .course
  upstream newer $answer lessons/02-scale/scale.cu
  for folder in .course lessons/02-scale; do
    chmod a-w $folder
    run as_ordinary_user scripts/course update
    expect_status 2
    expect_in "$err" "course: cannot write"
    expect_not_in "$err" "Permission denied"
    expect_equal "$(cat $answer)" starter
    chmod u+w $folder
  done
}

test_a_copy_without_git_or_its_origin_is_told_what_to_do() {
  run scripts/course update
  expect_status 2
  expect_in "$err" "not a git clone"
  clone_course
  rm -rf "$machine/course"
  run scripts/course update
  expect_status 2
  expect_in "$err" "could not fetch"
}

run_tests
