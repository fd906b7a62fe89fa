# NOT YET RUN: this workflow passes actionlint, but has never run on GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1" # weekly, to meet NumPy's changes early
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash # with pipefail

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make test

  lint-and-docs:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the optional packages, whose types mypy reads
        run: make environment && .venv/bin/python -m pip install --group optional-tests
      - run: make lint docs

  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install cibuildwheel
      - run: cibuildwheel --archs native --output-dir dist
      - run: python -m pip install dist/*.whl
      - run: samebits conform --level full --json "${{ matrix.os }}.json"
      - uses: actions/upload-artifact@v5
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*.whl
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: report-${{ matrix.os }}
          path: ${{ matrix.os }}.json

  same-digest:
    needs: wheels
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v6
        with:
          pattern: report-*
          merge-multiple: true
      - run: jq --raw-output '"\(.digest) \(.verdict) \(input_filename)"' ./*.json
      - name: Several reports, with one digest
        run: jq --slurp --exit-status 'length > 1 and (map(.digest) | all and (unique | length) == 1)' ./*.json

  numpy-nightly:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - name: Build with a released NumPy, as a wheel is
        run: make .venv/package .venv/group-test
      - name: Install the nightly NumPy
        env:
          NIGHTLY_INDEX: ${{ vars.NIGHTLY_INDEX }}
        run: >-
          .venv/bin/python -m pip install --upgrade --pre --only-binary :all:
          --index-url "${NIGHTLY_INDEX:?set this variable of the repository, as CONTRIBUTING.md says}" numpy
      - run: make test
