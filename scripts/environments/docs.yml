# What `make docs` needs. Installed on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - doxygen=1.18.0
  - mdbook=0.5.2
