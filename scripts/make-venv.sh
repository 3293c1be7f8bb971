#!/usr/bin/env bash
# Fills .venv with what pyproject.toml needs to build, test and lint, but not with hopsize itself.
set -euo pipefail
cd "$(dirname "$0")/.."

wanted=$(cat pyproject.toml scripts/make-venv.sh | cksum)
[[ $(cat .venv/installed 2>/dev/null) != "$wanted" ]] || exit 0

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
  nanobind 'wgpu==0.33.*' 'nvidia-cuda-nvrtc; sys_platform == "linux"'
# A place for wgpu-native and its headers that does not depend on Python's version.
(cd .venv && ln -sfn lib/python*/site-packages/wgpu/resources wgpu)
echo "$wanted" >.venv/installed
