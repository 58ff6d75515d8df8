#!/usr/bin/env bash
# Records the runtime's behaviour anew. Needs nvcc and a GPU of compute capability 9.0.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

nvcc -std=c++20 -arch=sm_90 -lineinfo api.cu -o "$scratch/api"
for group in $("$scratch/api" --list); do
  "$scratch/api" "$group" >"recorded/$group.txt"
done

# Each line of these recordings starts with its case. To add one, add a line with the case alone.
record_kernels() {
  local recording="kernels/recorded/$1.txt" name
  shift
  nvcc -std=c++20 -w "$@" kernels/kernels.cu -o "$scratch/kernels"
  cut -d: -f1 "$recording" >"$scratch/cases"
  while read -r name; do "$scratch/kernels" "$name"; done <"$scratch/cases" >"$recording"
}
record_kernels sm_90 -arch=sm_90 -lineinfo
record_kernels jit -DONLY_RESOURCES -lineinfo
record_kernels debug -DONLY_RESOURCES -arch=sm_90 -G
