#!/usr/bin/env bash
# prepare-job.sh FOLDER: recordings in many formats, and this build's results for other builds to match.
set -euo pipefail
cd "$(dirname "$0")/.."

build=${HOPSIZE_BUILD:-build}
speech=${HOPSIZE_SPEECH_DATA:-/usr/share/pocketsphinx/test/data/librivox}
PYTHONPATH=$build/python .venv/bin/python tests/packages/main_job.py "$1" "$build/bin/hopsize" \
  --prepare "$speech"/*0870.wav
cp tests/packages/main_job.py "$1"
