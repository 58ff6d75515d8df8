#!/usr/bin/env bash
# Records starter/report.txt: Nsight Compute on the three kernels of the starter. Needs a GPU.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
root=$here/../../..
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

# These sizes are far larger than an H200's L2 cache.
for job in mix:33554432 curve:33554432 sums:262144; do
  name=${job%:*}
  nvcc -arch=native -I "$root/common" -o "$name" "$here/starter/$name.cu" \
    "$root/lessons/19-roofline/examples/run_$name.cpp"
  ncu --clock-control none --launch-count 1 --section SpeedOfLight --section LaunchStats \
    --section Occupancy --section ComputeWorkloadAnalysis --section MemoryWorkloadAnalysis \
    "./$name" "${job#*:}" | sed '/^==PROF==/d; s/ *$//'
done >"$here/starter/report.txt"
