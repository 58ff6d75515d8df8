# shellcheck shell=bash
# scripts/course testdebugger [NODE OPTION...]: tests the debugger's prompt and its protocol for
# editors. It is no part of `make test`, since it needs packages that the first `make` leaves out.

. "$COURSE_ROOT/scripts/lib/node.sh"
use_toolchain
build_for_debugger 02
use_node
exec node --test --test-concurrency="$(build_jobs)" --test-reporter=spec "$@" \
  "$COURSE_ROOT"/tests/debugger/*.test.js
