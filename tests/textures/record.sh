#!/usr/bin/env bash
# Records how textures and surfaces behave anew. Needs nvcc and a GPU.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for program in calls fetches surfaces; do
  nvcc -std=c++20 -w -arch=native -Xcompiler=-ffp-contract=off "$program.cu" -o "$scratch/$program"
done
for group in $("$scratch/calls" --list); do
  "$scratch/calls" "$group" >"recorded/$group.txt"
done
"$scratch/surfaces" >recorded/surfaces.txt
# Each line of this recording starts with its case. To add one, add a line with the case alone.
cp recorded/fetches.txt "$scratch/cases"
"$scratch/fetches" "$scratch/cases" >recorded/fetches.txt
