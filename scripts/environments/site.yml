# What tests and lints the book's JavaScript. Installed on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=26.10.0
