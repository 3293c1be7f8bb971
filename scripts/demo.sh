#!/usr/bin/env bash
# demo.sh [FILE]: Whisper's features and a picture of a recording, by default one from LibriVox.
set -euo pipefail

speech=${HOPSIZE_SPEECH_DATA:-/usr/share/pocketsphinx/test/data/librivox}
file=${1:-$speech/sense_and_sensibility_01_austen_64kb-0870.wav}
build=${HOPSIZE_BUILD#"$PWD/"}

hopsize() {
  printf '\n$'
  printf ' %q' "$build/bin/hopsize" "$@"
  printf '\n'
  "$build/bin/hopsize" "$@"
}

hopsize features "$file" --preset whisper-128 -o "$build/demo.npy"
shape=$(head -n 1 "$build/demo.npy" | LC_ALL=C sed -E 's/.*\(([0-9]+), ([0-9]+).*/\1 mels by \2 frames/')
echo "Wrote $build/demo.npy: $shape, float32. numpy.load reads it."
hopsize spectrogram "$file" -o "$build/demo.png"
echo "Wrote $build/demo.png."
hopsize devices
