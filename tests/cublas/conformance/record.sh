#!/usr/bin/env bash
# Records cuBLAS's behaviour anew. Needs nvcc, cuBLAS and a GPU of compute capability 9.0.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

nvcc -std=c++20 conformance.cpp -lcublas -lcublasLt -o "$scratch/conformance"
for group in $("$scratch/conformance"); do
  # cuBLAS prints a line of its own about some bad arguments.
  "$scratch/conformance" "$group" | grep -v '^ \*\* ' >"recorded/$group.txt"
done
