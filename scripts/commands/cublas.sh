# shellcheck shell=bash
# scripts/course cublas: installs cuBLAS, for `make bench` on a GPU and a question in lesson 06.

(($# == 0)) || fail "cublas takes no arguments."
use_toolchain
read -r kind version _ <<<"$COURSE_ACTIVE"
[[ $kind == conda ]] ||
  fail "the course is using your system's CUDA toolkit, and takes cuBLAS from there too." \
    "If 'make bench' finds none, install it as you did the toolkit."

packages=$COURSE_ROOT/scripts/environments/cublas.yml
can_write "$COURSE_BUILD" || cannot_write "$COURSE_BUILD" "$COURSE_ROOT/build"
prefix=$(environment_prefix "cublas$version" "$packages" "$version")
ensure_environment "$prefix" "cuBLAS (about 400 MB to download)" "$packages" "$version"
mkdir -p "$COURSE_BUILD"
ln -sfn "$prefix"/targets/* "$COURSE_BUILD/cublas"
say "Ready: 'make bench' now compares lessons 10, 16 and 17 with cuBLAS."
