#!/usr/bin/env bash
# Records tensor maps and bulk copies anew. Needs nvcc and a GPU of compute capability 9.0.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

nvcc -std=c++20 -w -gencode=arch=compute_90a,code=sm_90a copies.cu -lcuda -o "$scratch/copies"
for group in $("$scratch/copies"); do
  "$scratch/copies" "$group"
done >recorded.txt
