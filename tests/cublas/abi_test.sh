#!/usr/bin/env bash
# abi_test.sh COMPILER STAND_IN_FOLDER CUBLAS_FOLDER INCLUDE_PATH: holds the stand-ins' constants, types,
# functions and symbols to NVIDIA's headers and libraries.
set -euo pipefail
compiler=$1 stand_ins=$2 real=$3
export CPLUS_INCLUDE_PATH=$4
cd "$(dirname "${BASH_SOURCE[0]}")/../../common/cublas"
if ! grep -qs '^#define CUBLAS_VER_MAJOR 13' "$real/include/cublas_api.h"; then
  echo "Skipped: it needs cuBLAS 13, which 'scripts/course cublas' installs."
  exit 4
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The sources are compiled with NVIDIA's header in place of ours. A function of another type is then
# an error, and so is a constant of another value.
mkdir "$scratch/cublas"
printf '#pragma once\n#include <cublasLt.h>\n#include <cstdint>\n' >"$scratch/cublas/abi.hpp"
{
  printf '#include "%s"\n' "$PWD"/lt/*.cpp "$PWD"/blas/*.cpp
  sed -nE 's/^  (CUBLAS[A-Z0-9_]+) = (-?[0-9]+),$/static_assert(\1 == \2);/p' abi.hpp
  echo 'namespace ours {'
  sed -n '/^struct cublas.* {$/,/^};/p' abi.hpp
  echo '}'
  sed -nE 's/^struct (cublas\w+) \{$/static_assert(sizeof(\1) == sizeof(ours::\1));/p' abi.hpp
} >"$scratch/all.cpp"
(($(grep -c static_assert "$scratch/all.cpp") > 100))
"$compiler" -std=c++20 -fsyntax-only -w -I"$scratch" -I"$real/include" "$scratch/all.cpp"

# With their versions, so that a program that was linked with one library loads the other.
symbols() { nm --dynamic --defined-only "$1" | cut -d' ' -f3 | sort; }
for library in libcublas.so libcublasLt.so; do
  diff <(symbols "$real/lib/$library") <(symbols "$stand_ins/$library")
done
