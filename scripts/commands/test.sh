# shellcheck shell=bash
# scripts/course test [CTEST OPTION...]: tests the course itself, whatever state lessons/ is in.

note="This tests the course itself, not your answers. 'make grade' grades your work."
say "$note"
use_toolchain
build_targets all
status=0
ends_with_us ctest --test-dir "$COURSE_BUILD" --parallel "$(build_jobs)" \
  --label-exclude 'exercises|slow' --output-on-failure --no-tests=error "$@" || status=1
# A CI log should end with ctest's summary.
[[ -n ${CI:-} ]] || say "" "$note"
exit "$status"
