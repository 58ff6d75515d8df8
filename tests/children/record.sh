#!/usr/bin/env bash
# Prints recorded.txt anew. It needs nvcc and a GPU of compute capability 9.0.
set -euo pipefail
program=$(mktemp)
trap 'rm -f "$program"' EXIT
nvcc -w -std=c++20 -arch=sm_90 -rdc=true -o "$program" "$(dirname "${BASH_SOURCE[0]}")/cases/cases.cu"
echo "# $(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader)"
# Each case keeps its place in the output, though several start at once.
results=$(mktemp -d)
# shellcheck disable=SC2016  # the inner shell expands these
"$program" | xargs -P 4 -I{} bash -c \
  '{ echo "== $2" && timeout 6 "$0" "$2" 2>/dev/null || echo "no end"; } >"$1/$2"' "$program" "$results" {}
cat "$results"/*
rm -r "$results"
