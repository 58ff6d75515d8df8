#!/bin/sh
# Given: runs customer.cu on one customer's machine, simulated. In `make shell`: sh ticket.sh 1
set -e
mkdir -p out
[ -x out/customer ] || nvcc -gencode arch=compute_86,code=sm_86 customer.cu -o out/customer

export COURSE_SIM_GPU=sm_86 COURSE_SIM_QUIET=1
case ${1:-} in
  1) COURSE_SIM_GPU=sm_90 out/customer ;;    # "It worked until we bought an H100."
  2) COURSE_SIM_DRIVER=11.8 out/customer ;;  # "It fails on the server that nobody touches."
  3) out/customer --preview ;;               # "Only the preview is broken."
  4) COURSE_SIM_MEMORY=8M out/customer ;;    # "It fails on the GPU that we all share."
  5) out/customer --plugin sharpen.ptx ;;    # "The new plug-in will not load."
  6) out/customer --plugin blur.ptx ;;       # "Nor will the one that I wrote."
  *) echo "Usage: sh ticket.sh N, for N from 1 to 6" >&2 && exit 2 ;;
esac
