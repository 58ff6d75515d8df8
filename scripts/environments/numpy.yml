# What `scripts/course run SCRIPT.py` runs a script with. `--with` adds to it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=13.0  # 12.9: 12.9
  - python=3.11
  - numpy=2
  # PyTorch would otherwise bring Intel's MKL, which doubles its download.
  - libblas=*=*openblas
