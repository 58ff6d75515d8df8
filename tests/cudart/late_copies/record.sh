#!/usr/bin/env bash
# Records anew which calls return before their bytes arrive. Needs nvcc and a GPU.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

nvcc -arch=native late_copies.cu -o "$scratch/late_copies"
cases=()
for call in pageable rows to-symbol on-device memset pinned to-managed; do
  for bytes in 4 4096 65536 65540 1048576; do cases+=("$call" "$bytes"); done
done
{
  echo "# $(nvidia-smi --query-gpu=name,driver_version --format=csv,noheader)"
  echo "# call, bytes, and stale reads in 1000 on an idle GPU and on a busy one"
  "$scratch/late_copies" 1000 "${cases[@]}"
} >recorded.txt
