# shellcheck shell=bash
# scripts/course docs: builds the book into build/book/html with the pinned mdBook and Doxygen.

(($# == 0)) || fail "docs takes no arguments."
prefix=$(tool_environment docs "mdBook and Doxygen (about 20 MB to download)")
use_toolchain
build_targets course-book course-run replay
exec "$COURSE_BUILD/bin/course-book" book --tools "$prefix/bin"
