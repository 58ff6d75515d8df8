# shellcheck shell=bash
# scripts/course cublas: installs cuBLAS, for `make bench` on a GPU and a question in lesson 06.

(($# == 0)) || fail "cublas takes no arguments."
use_toolchain
read -r kind _ <<<"$COURSE_ACTIVE"
[[ $kind == conda ]] ||
  fail "the course is using your system's CUDA toolkit, and takes cuBLAS from there too." \
    "If 'make bench' finds none, install it as you did the toolkit."

. "$COURSE_ROOT/scripts/lib/fetch.sh"
fetch_cublas >/dev/null
say "Ready: 'make bench' now compares lessons 10, 16 and 17 with cuBLAS."
