# PoCL, which compiles OpenCL kernels for the CPU. `scripts/course benchmark` compares with it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pocl-cpu=7.1
  - ocl-icd
