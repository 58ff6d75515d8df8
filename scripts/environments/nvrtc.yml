# What `scripts/course fetch nvrtc` installs: NVIDIA's compiler as a library, which needs no GPU.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=13.0  # 12.9: 12.9
  - cuda-nvrtc
  - cuda-nvrtc-dev
