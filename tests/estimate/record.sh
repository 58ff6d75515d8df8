#!/usr/bin/env bash
# record.sh FOLDER: times the programs in kernels/ on a GPU, and writes a .csv for each into FOLDER.
# Needs nvcc, an H100 or H200, and about a minute. h100/ and h200/ are from driver 580 and CUDA 13.0.
set -euo pipefail
out=$(realpath "$1")
cd "$(dirname "$0")/../.."
programs=$(mktemp -d)
trap 'rm -r "$programs"' EXIT
starters=(-Itests/lessons/{14-occupancy,16-matmul,17-tensor-cores}/starter)

for source in tests/estimate/kernels/*.cu; do
  name=$(basename "$source" .cu)
  # A program whose name ends in that of a lesson includes the files of its solution.
  lesson=${name##*_}
  mkdir -p "$programs/$lesson.solved"
  for folder in "tests/lessons/$lesson/starter" "solutions/$lesson"; do
    [[ ! -d $folder ]] || cp "$folder"/* "$programs/$lesson.solved"
  done
  nvcc -std=c++20 -gencode arch=compute_90a,code=sm_90a -I. -Icommon "-I$programs/$lesson.solved" \
    "${starters[@]}" -o "$programs/$name" "$source" -lcuda
  "$programs/$name" >"$out/$name.csv"
done
