name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - run: ./dev example
      - run: ./dev test
      - run: ./dev test-slow

  macos:
    runs-on: macos-15
    timeout-minutes: 180
    env:
      UPSWEEP_JOBS: 2 # the runner has 7 GB
    steps:
      - uses: actions/checkout@v5
      - run: ./dev test
      # Without a device, Metal's tests are only skipped. This step then fails.
      - run: build/release/cli/upsweep verify --backend metal
        if: ${{ !cancelled() }}
      - run: ./dev test -R metal
        if: ${{ !cancelled() }}

  # Builds from the pinned archives, as on a machine that has none of the dependencies.
  fetched:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      CMAKE_BUILD_PARALLEL_LEVEL: 2
      SKBUILD_CMAKE_DEFINE: UPSWEEP_FETCH=ALWAYS
    steps:
      - uses: actions/checkout@v5
      - run: tests/packages/use_package.sh "$PWD"
