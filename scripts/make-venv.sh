#!/usr/bin/env bash
# Fills .venv with what pyproject.toml needs to build, test and lint, but not with hopsize itself.
set -euo pipefail
cd "$(dirname "$0")/.."

cmp --silent pyproject.toml .venv/installed.toml && exit 0

echo "Installing the Python test packages into .venv (about 7 GB, most of it PyTorch's)"
# The tests' judges need a newer Python than some distributions have, and uv finds or downloads one.
tools=$HOPSIZE_BUILD/uv
python3 -m venv "$tools"
"$tools/bin/python" -m pip install --quiet uv
export UV_SYSTEM_CERTS=1
if [[ ! -e .venv/bin/python ]]; then
  pyenv_pythons=$(printf ':%s' "${PYENV_ROOT:-$HOME/.pyenv}"/versions/*/bin)
  PATH=$PATH$pyenv_pythons "$tools/bin/uv" venv --no-project --seed --python "${PYTHON:->=3.12}" .venv
fi
"$tools/bin/uv" pip install --python .venv --requirements pyproject.toml --extra test --extra lint \
  nanobind 'nvidia-cuda-nvrtc; sys_platform == "linux"'
cp pyproject.toml .venv/installed.toml
