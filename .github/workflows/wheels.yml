name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  sources:
    name: Sources, and the results that the wheels must match
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: make stub all sources
      - run: scripts/prepare-job.sh build/job
      - run: .venv/bin/python -m build --sdist
      - run: tar --create --gzip --dereference --file inputs.tgz --directory build sources job
      - uses: actions/upload-artifact@v4
        with:
          name: sources
          path: dist/*
      - uses: actions/upload-artifact@v4
        with:
          name: inputs
          path: inputs.tgz

  wheels:
    name: Wheels on ${{ matrix.system }}
    needs: sources
    runs-on: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, windows-2022, macos-15]
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: inputs
      - run: mkdir build && tar --extract --file inputs.tgz --directory build

      - if: runner.os == 'Windows'
        id: msys2
        uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          install: make diffutils
          pacboy: gcc:p cmake:p ninja:p nasm:p pkgconf:p python:p
      - if: runner.os == 'Windows'
        shell: msys2 {0}
        run: CC=gcc CXX=g++ packaging/build-libraries.sh build/sources build/libraries
      - if: runner.os == 'Windows'
        env:
          MSYS2: ${{ steps.msys2.outputs.msys2-location }}
        run: |
          printf '%s\\ucrt64\\bin\n' "$MSYS2" >>"$GITHUB_PATH"
          printf 'CC=gcc\nCXX=g++\nCMAKE_GENERATOR=Ninja\n' >>"$GITHUB_ENV"

      - uses: pypa/cibuildwheel@v3.2.1
        env:
          HOPSIZE_BUNDLE: ${{ github.workspace }}/build/libraries
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.system }}
          path: wheelhouse/*.whl
