# What `scripts/course ncu` installs on a machine that has no Nsight Compute.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=13.0  # 12.9: 12.9
  - nsight-compute
