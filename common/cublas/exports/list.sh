#!/usr/bin/env bash
# list.sh LIBRARY: prints the functions of NVIDIA's libcublas.so or libcublasLt.so, as the two .txt
# files here have them.
set -euo pipefail
nm --dynamic --defined-only "$1" | sed -nE 's/.* T ([A-Za-z0-9_]+).*/\1/p' | LC_ALL=C sort | xargs |
  fold --spaces --width=100 | sed 's/ $//'
