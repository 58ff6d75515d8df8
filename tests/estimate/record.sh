#!/usr/bin/env bash
# record.sh FOLDER: times the programs in kernels/ on a GPU, and writes a .csv for each into FOLDER.
# Needs nvcc, an H200 and about a minute. h200/ is from driver 580 and CUDA 13.0.
set -euo pipefail
out=$(realpath "$1")
cd "$(dirname "$0")/../.."
programs=$(mktemp -d)
trap 'rm -r "$programs"' EXIT
starters=(-Itests/lessons/{14-occupancy,16-matmul,17-tensor-cores}/starter)

for source in tests/estimate/kernels/*.cu; do
  name=$(basename "$source" .cu)
  nvcc -std=c++20 -arch=native -I. -Icommon "${starters[@]}" -o "$programs/$name" "$source"
  "$programs/$name" >"$out/$name.csv"
done
