name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: CUDA ${{ matrix.cuda }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        cuda: ["13.0", "12.9"]
    env:
      COURSE_CUDA: ${{ matrix.cuda }}
    steps:
      - uses: actions/checkout@v6
      # No cache and no set-up step: every run proves that a fresh machine sets itself up.
      - run: .ci/run
