name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - uses: actions/cache@v4
        with:
          path: ~/.cache/sigmote
          key: tools-${{ github.sha }}
          restore-keys: tools-
      - run: make demo
      # A hosted runner has no ../shared. With CI empty, the tests that read it skip visibly.
      - run: CI= .ci/run
