#!/usr/bin/env bash
# drives.sh PROGRAM JOB: under wine, files on two drives and on a network share.
set -euo pipefail

scratch=$(mktemp -d)
devices=$WINEPREFIX/dosdevices
trap 'rm -rf "$scratch" "$devices/d:" "$devices/unc"' EXIT
mkdir -p "$scratch"/{a,b,disk,share/c} "$devices/unc/nas"
ln -sfn "$scratch/disk" "$devices/d:"
ln -sfn "$scratch/share" "$devices/unc/nas/share"
cp "$2/speech.flac" "$scratch/a/x.flac"
cp "$2/speech.mp3" "$scratch/b/x.mp3"
cp "$2/speech.wav" "$scratch/disk/y.wav"
cp "$2/speech.wav" "$scratch/share/c/z.wav"
cd "$scratch"
program=$1
hopsize() { wine "$program" "$@" 2>&1 | cat; }

hopsize mel a -o 'D:\out'
[[ $(hopsize mel b -o 'D:\out') == *'was made from'*'a\x.flac'* ]]
touch mark
hopsize mel a -o 'D:\out' --skip-existing
[[ disk/out/x.npy -ot mark ]]

hopsize mel 'a\x.flac' 'D:\y.wav' -o two
[[ -f two/D/y.npy && -f two/Z$scratch/a/x.npy ]]

for _ in first second; do
  hopsize mel '\\nas\share\c' -o '\\nas\share\mels'
  hopsize mel '\\nas\share\c\z.wav' -o '\\nas\share\z.npy'
  hopsize export stft --n-fft 64 --language cuda -o '\\nas\share\kernels'
done
cmp share/mels/z.npy share/z.npy
[[ -f share/kernels/manifest.json ]]
echo "Drives and shares work."
