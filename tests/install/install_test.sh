#!/usr/bin/env bash
# install_test.sh CPACK CMAKE: the archive holds what `cmake --install` installs, and works wherever
# it is unpacked, with none of the checkout's environment.
# shellcheck source=tests/setup/expect.sh
. "$(dirname "$0")/../setup/expect.sh"
set -e
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/outils à moi"
mkdir "$prefix" && cd "$scratch"

"$1" --config "$COURSE_BUILD/CPackConfig.cmake" -B "$scratch"
tar -xf kernel-to-cubin-*.tar.gz -C "$prefix" --strip-components=1
"$2" --install "$COURSE_BUILD" --prefix "$scratch/installé ici" >/dev/null
expect diff -r "$prefix" "$scratch/installé ici"

course() { run env -i PATH=/usr/bin:/bin HOME="$scratch" "$prefix/bin/course" "$@"; }

cat >fill.cu <<'CUDA'
#include "course/cuda_check.hpp"
__global__ void fill(int* out) { out[threadIdx.x] = 1; }
int main() {
  int* out;
  CUDA_CHECK(cudaMalloc(&out, 31 * sizeof(int)));
  fill<<<1, 32>>>(out);
  CUDA_CHECK(cudaFree(out));
}
CUDA
nvcc -cubin -arch=sm_80 -I"$prefix/include" fill.cu

course run fill.cu --device sim
expect_status 1
expect_in "$err" "fill.cu:2: out-of-bounds"
course inspect fill.cubin --json
expect_status 0
expect_in "$out" sm_80
course explain fill.cu
expect_status 0
expect_in "$out" STG
course lesson 01
expect_status 2
expect_in "$err" "needs a checkout"

search_path() { readelf -d "$1" | sed -nE 's/.*\(R(UN)?PATH\).*\[(.*)\]/\2/p'; }

for file in bin/course lib/libcourse-cudart.so lib/course/libcourse-device.so; do
  # No folder of the machine that built it is searched, whatever the compiler or LDFLAGS added.
  expect_not_in "$(search_path "$prefix/$file")" :
  expect_in "$(search_path "$prefix/$file")" "\$ORIGIN/"
  while read -r _ _ found; do
    expect_in "$found" "$prefix/"
  done < <(env -i ldd "$prefix/$file" | grep -E 'lib(fmt|zstd|lz4|course-device)')
  # An empty entry is the working directory, wherever a learner happens to be.
  expect_not_in ":$(search_path "$COURSE_BUILD/$file"):" ::
done
