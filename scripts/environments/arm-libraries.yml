# The libraries that the simulator links, as `scripts/course arm` installs them for linux-aarch64.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - fmt=12.1.0
  - zstd=1.5.7
  - lz4-c=1.10.0
