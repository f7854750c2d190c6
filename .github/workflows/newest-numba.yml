# Tries the newest Numba and llvmlite, beyond the ceilings in pyproject.toml. When it passes on a newer release,
# raise the ceilings. When it fails, src/gymcraft/jit/ must be adapted first.
name: Newest Numba

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      UV_PYTHON: "3.13"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install uv
      - run: uv sync
      - run: uv pip install --python .venv --upgrade numba llvmlite
      - run: uv run --no-sync python -c "import numba, llvmlite; print(numba.__version__, llvmlite.__version__)"
      - run: uv run --no-sync pytest tests/jit tests/world tests/tasks tests/arrays tests/env_server
