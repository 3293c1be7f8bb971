#!/usr/bin/env bash
# Audits the wheels in dist/, and does the main job with each: on conda-forge's Python, and in a bare
# Debian root. Then the same with HEAD, from a git URL.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
job=$scratch/job
scripts/prepare-job.sh "$job"

.venv/bin/abi3audit --strict dist/*abi3*.whl
for wheel in dist/*.whl; do
  .venv/bin/auditwheel show "$wheel" | tr '\n' ' ' | grep -E 'platform tag: "manylinux_2_(1.|2[0-8])_'
  (($(stat --format %s "$wheel") < 20000000))
  for file in py.typed _core.pyi libhopsize_onnxruntime.so bundled/NOTICE.md ffmpeg/COPYING.LGPLv2.1 \
    nanobind/LICENSE onnxruntime/LICENSE; do
    python3 -m zipfile --list "$wheel" | grep -c "/$file " >/dev/null
  done
done

cd "$scratch"
unset PYTHONPATH HOPSIZE_WGPU_LIBRARY
# check PYTHON PIP_ARGUMENT...
check() {
  "$1" -m venv --clear environment
  environment/bin/pip install --quiet "${@:2}"
  [[ $(environment/bin/pip freeze | grep -oE '^[a-z]+' | xargs) == 'hopsize numpy' ]]
  ls environment/lib/*/site-packages/hopsize/{py.typed,_core.pyi} >/dev/null
  environment/bin/python "$job/main_job.py" "$job" environment/bin/hopsize
}
wheel_for() { echo "$checkout"/dist/*-cp"${1/./}"-*.whl; }
for version in 3.10 3.11 3.12; do
  check "$HOPSIZE_BUILD/dist/python$version/bin/python" "$(wheel_for $version)"
done
check "$checkout/.venv/bin/python" "$(wheel_for 3.12)"

if readelf --dynamic environment/bin/hopsize environment/lib/*/site-packages/hopsize/{.,onnxruntime}/*.so | grep PATH; then
  echo "FAILED: the wheel searches a folder of this machine" >&2
  exit 1
fi

"$checkout/.venv/bin/python" "$checkout/tests/packages/speed.py" "$HOPSIZE_BUILD/python" \
  environment/lib/*/site-packages

environment/bin/pip install --quiet 'hopsize[onnx]'
environment/bin/python "$checkout/tests/packages/operators.py"

# The environment is not active, and its command finds the extra all the same.
environment/bin/hopsize devices | grep -F "pip install 'hopsize[webgpu]'"
environment/bin/pip install --quiet 'hopsize[cuda,webgpu]'
environment/bin/hopsize devices | grep '^webgpu:0'

if ((EUID == 0)); then
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' | head -n 1)
  debootstrap --variant minbase --include python3 bookworm root "$mirror" >debootstrap.log
  "$HOPSIZE_BUILD/dist/python3.11/bin/python" -m pip install --quiet --target root/site "$(wheel_for 3.11)"
  cp -r "$job" root/job
  if find root/usr | grep -E 'bin/(cc|gcc)$|libav|libsndfile|libcairo|\.ttf$'; then
    echo "FAILED: the root is not bare" >&2
    exit 1
  fi
  env -i LANG=C.UTF-8 PYTHONPATH=/site PATH=/usr/bin:/usr/sbin \
    chroot root python3 /job/main_job.py /job /site/bin/hopsize
else
  echo "SKIPPED: the bare Debian root, which only root can make"
fi

environment/bin/pip uninstall --quiet --yes hopsize
if environment/bin/pip install --config-settings cmake.define.CMAKE_DISABLE_FIND_PACKAGE_fmt=ON \
  "git+file://$checkout" >refusal.log 2>&1; then
  echo "FAILED: a build without fmt has succeeded" >&2
  exit 1
fi
grep -A 3 'HOPSIZE_AUDIO lacks' refusal.log
check "$checkout/.venv/bin/python" "git+file://$checkout"
