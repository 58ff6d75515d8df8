# What `scripts/course fetch cupti` installs: the library with which a profile times kernels on a GPU.
# conda-forge has none for CUDA 13.0. It is installed alone, without the rest of 13.1.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-cupti=13.1  # 12.9: 12.9
  - cuda-cupti-dev=13.1  # 12.9: 12.9
