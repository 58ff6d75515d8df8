# shellcheck shell=bash
# scripts/course testsite: builds the book, and tries it and the replays in a headless Chromium.

(($# == 0)) || fail "testsite takes no arguments."
browser=${COURSE_BROWSER:-$(type -P chromium chromium-browser google-chrome | head -n 1 || true)}
if [[ -z $browser ]]; then
  say "The book's browser test is skipped: there is no Chromium. Install it, or set COURSE_BROWSER."
  exit 0
fi
. "$COURSE_ROOT/scripts/lib/node.sh"
"$COURSE_ROOT/scripts/course" docs
use_node
COURSE_BROWSER=$browser exec node --test --test-reporter=spec "$COURSE_ROOT"/tests/site/*.test.js
