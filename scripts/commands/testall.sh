# shellcheck shell=bash
# scripts/course testall: the course's tests, and then the ones that are too slow for every change.

status=0
"$COURSE_ROOT/scripts/course" test || status=1
say "Every right answer, on 30 seeds"
"$COURSE_ROOT/scripts/course" verify --seeds 30 --device sim || status=1
say "The mutants of every solution"
"$COURSE_ROOT/scripts/course" mutate || status=1
exit "$status"
