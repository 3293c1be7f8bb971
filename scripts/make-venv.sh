#!/usr/bin/env bash
# Fills .venv with what pyproject.toml needs to build, test and lint, but not with hopsize itself.
set -euo pipefail
cd "$(dirname "$0")/.."

cmp --silent pyproject.toml .venv/installed.toml && exit 0

echo "Installing the Python test packages into .venv (about 7 GB, most of it PyTorch's)"
[[ -x .venv/bin/pip ]] || "${PYTHON:-python3}" -m venv .venv
# uv unpacks PyTorch several times faster than pip does.
.venv/bin/python -m pip install --quiet uv
.venv/bin/uv pip install --python .venv --system-certs \
  --requirements pyproject.toml --extra test --extra lint \
  nanobind 'nvidia-cuda-nvrtc; sys_platform == "linux"'
cp pyproject.toml .venv/installed.toml
