# What `scripts/course notebook` runs the notebook with, and the linters of `make lint` that read
# Python and the workflows. Installed on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - ipykernel=7.4.0
  - nbclient=0.11.0
  - mypy=1.20.0
  - ruff=0.16.9
  - actionlint=1.7.12
