#!/usr/bin/env bash
# build-wasm.sh JOBS [TARGET]: builds the npm package in dist/js, or one target of js/CMakeLists.txt.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-tools.sh emscripten binaryen highway js
tools=$HOPSIZE_BUILD/tools
work=$HOPSIZE_BUILD/wasm
export PATH=$tools/js/bin:$tools/emscripten/bin:$PATH EM_BINARYEN_ROOT=$tools/binaryen EMCC_CORES=$1
# The first link compiles the C and C++ libraries.
emcmake cmake -S js -B "$work" --log-level WARNING -DCMAKE_BUILD_TYPE=Release \
  -DHIGHWAY_INCLUDE_DIR="$tools/highway/include"
cmake --build "$work" --parallel "$1" --target "${2:-all}"
(($# == 1)) || exit 0

package=$work/package
rm -rf "$package"
scripts/compile-typescript.sh "$package" node "$work/print_option_types.js"
install -m 644 "$work"/engine.{js,wasm} LICENSE js/README.md "$package"
version=$(sed -nE 's/^#define HOPSIZE_VERSION "(.*)"/\1/p' include/hopsize/version.h)
sed "s/\"0.0.0\"/\"$version\"/" js/package.json >"$package/package.json"
mkdir "$package/licenses"
emscripten=$(em-config EMSCRIPTEN_ROOT)
cp "$emscripten/LICENSE" "$package/licenses/emscripten"
cp "$emscripten/system/lib/libc/musl/COPYRIGHT" "$package/licenses/musl"
cp "$emscripten/system/lib/libcxx/LICENSE.TXT" "$package/licenses/libc++"
cp -r "$tools/highway/licenses" "$package/licenses/highway"
mkdir -p dist
rm -rf dist/js
mv "$package" dist/js
echo "dist/js has $(tar --create --directory dist js | gzip | wc -c) bytes, gzipped."
