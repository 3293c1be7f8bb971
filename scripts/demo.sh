#!/usr/bin/env bash
# demo.sh [FILE]: Whisper's features of a recording, by default a sentence from LibriVox.
set -euo pipefail

speech=${HOPSIZE_SPEECH_DATA:-/usr/share/pocketsphinx/test/data/librivox}
file=${1:-$speech/sense_and_sensibility_01_austen_64kb-0870.wav}
build=${HOPSIZE_BUILD#"$PWD/"}
output=$build/demo.npy

command=("$build/bin/hopsize" features "$file" --preset whisper-128 -o "$output")
printf '\n$'
printf ' %q' "${command[@]}"
printf '\n'
"${command[@]}"

shape=$(head -n 1 "$output" | LC_ALL=C sed -E 's/.*\(([0-9]+), ([0-9]+).*/\1 mels by \2 frames/')
echo "Wrote $output: $shape, float32. numpy.load reads it."
printf '\n$ %q devices\n' "$build/bin/hopsize"
"$build/bin/hopsize" devices
