#!/usr/bin/env bash
# Records the driver's behaviour anew. Needs nvcc and a GPU of compute capability 9.0.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for kind in ptx cubin fatbin; do
  nvcc -arch=sm_90 -lineinfo "-$kind" kernels.cu -o "$scratch/kernels.$kind"
done
nvcc -arch=sm_80 -lineinfo -cubin kernels.cu -o "$scratch/kernels-sm_80.cubin"
nvcc -std=c++20 -w -arch=sm_90 -cudart=shared api.cu -lcuda -o "$scratch/api"
for group in $("$scratch/api" --list); do
  "$scratch/api" "$group" >"recorded/$group.txt"
done

# To ask about another function, add a line for it with any answer.
nvcc ../forms/forms.cpp -ldl -o "$scratch/forms"
cp ../forms/recorded.txt "$scratch/questions"
"$scratch/forms" "$scratch/questions" --record >../forms/recorded.txt
