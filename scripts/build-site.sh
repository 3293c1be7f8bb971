#!/usr/bin/env bash
# Puts the example page, the npm package and the page's WGSL kernels together in $HOPSIZE_BUILD/web.
set -euo pipefail
cd "$(dirname "$0")/.."

site=$HOPSIZE_BUILD/web
rm -rf "$site"
cp -r examples/web "$site"
cp -r dist/js "$site/js"
mkdir "$site/kernels"
# The same analyses as in examples/web/engines.js.
export_kernels() {
  "$HOPSIZE_BUILD/bin/hopsize" export "$@" --no-center --layout frames_first --language wgsl \
    -o "$site/kernels/$1"
}
export_kernels bands --sr 48000 --n-fft 1024 --hop-length 240
export_kernels spectrogram --n-fft 1440 --hop-length 240 --db --top-db none
export_kernels mel --sr 48000 --n-fft 1200 --hop-length 480 --n-mels 80 --fmax 8000 --db --top-db none
