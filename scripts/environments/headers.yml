# What `scripts/course fetch headers` installs. The libraries that these depend on are left out:
# cuRAND's device API and NVTX are only headers, and the simulator stands in for cuBLAS.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=13.0  # 12.9: 12.9
  - cuda-nvtx-dev
  - cuda-profiler-api
  - libcublas-dev
  - libcurand-dev
