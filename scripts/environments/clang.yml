# clang-format and clang-tidy for `make lint`, clangd for editors, and clang for the fuzzers.
# Installed on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1.0
  - clang-22=22.1.0
  - shellcheck=0.11.0
