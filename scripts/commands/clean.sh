# shellcheck shell=bash
# scripts/course clean: deletes what was built. Answers, .course/ and the toolchain stay.

(($# == 0)) || fail "clean takes no arguments."
require_writable "$COURSE_ROOT/build" -type d
for folder in "$COURSE_ROOT"/build/*/; do
  [[ ! -f ${folder}build.lock ]] || with_lock "${folder}build.lock" rm -rf "$folder"
done
rm -rf "$COURSE_ROOT/build"
say "Deleted build/. Your answers, progress and backups are kept."
