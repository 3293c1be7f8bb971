#!/usr/bin/env bash
# Installs the wheel from dist/, and then HEAD from a git URL, each into a new environment outside
# the checkout, and runs the main job there.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
speech=${HOPSIZE_SPEECH_DATA:-/usr/share/pocketsphinx/test/data/librivox}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

for source in "$checkout"/dist/*.whl "git+file://$checkout"; do
  "$checkout/.venv/bin/python" -m venv --clear environment
  environment/bin/pip install --quiet "$source"
  environment/bin/python - "$speech"/*0870.wav <<'PYTHON'
import importlib.metadata, importlib.resources, sys
import hopsize as hs

installed = sorted(package.name for package in importlib.metadata.distributions())
assert installed == ["hopsize", "numpy", "pip"], installed
assert all((importlib.resources.files(hs) / name).is_file() for name in ("py.typed", "_core.pyi"))
features = hs.features(hs.load(sys.argv[1], sr=16000)[0], "whisper-128")
assert features.shape == (128, 710) and abs(features.max() - features.min() - 2) < 1e-6
print(hs.__file__, "works, with the devices", hs.devices())
PYTHON
done
