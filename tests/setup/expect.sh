# shellcheck shell=bash
# Assertions for the tests that are written in shell. One that fails ends its shell.

set -uo pipefail

# run COMMAND...: keeps its exit code in $status, and what it printed in $out and $err.
run() {
  local errors
  errors=$(mktemp)
  status=0
  out=$("$@" 2>"$errors") || status=$?
  err=$(<"$errors")
  rm "$errors"
}

check_failed() {
  printf '    line %s: %s\n--- stdout\n%s\n--- stderr\n%s\n' "${BASH_LINENO[1]}" "$1" "${out:-}" "${err:-}"
  exit 1
}
expect_status() { [[ $status == "$1" ]] || check_failed "exit code $status, not $1"; }
expect_equal() { [[ $1 == "$2" ]] || check_failed "'$1' is not '$2'"; }
# Ignores how the text was wrapped.
expect_in() { [[ $(tr -s ' \n' ' ' <<<"$1") == *"$2"* ]] || check_failed "'$2' is not in '$1'"; }
expect_not_in() { [[ $1 != *"$2"* ]] || check_failed "'$2' is in '$1'"; }
expect() { "$@" || check_failed "not true: $*"; }
