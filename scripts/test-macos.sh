#!/usr/bin/env bash
# test-macos.sh JOBS: compiles and links the library for macOS on arm64, with Zig. Nothing is run.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$HOPSIZE_BUILD/macos
if [[ ! -e $work/zig/bin/ranlib ]]; then
  .venv/bin/pip install --quiet --target "$work/zig" 'ziglang==0.15.*'
  mkdir -p "$work/zig/bin"
  for tool in cc c++ ar ranlib; do
    target=$([[ $tool != c* ]] || echo '-target aarch64-macos.11.0')
    printf '#!/bin/sh\nexec "%s" %s %s "$@"\n' "$work/zig/ziglang/zig" "$tool" "$target" >"$work/zig/bin/$tool"
    chmod +x "$work/zig/bin/$tool"
  done
fi
export CC=$work/zig/bin/cc CXX=$work/zig/bin/c++ CMAKE_TOOLCHAIN_FILE=$work/toolchain.cmake
cat >"$CMAKE_TOOLCHAIN_FILE" <<CMAKE
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_AR "$work/zig/bin/ar" CACHE FILEPATH "")
set(CMAKE_RANLIB "$work/zig/bin/ranlib" CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL true CACHE FILEPATH "")
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
CMAKE

packaging/build-libraries.sh "$HOPSIZE_BUILD/sources" "$work/libraries" unpacked highway glslang zlib onnxruntime
cmake -S . -B "$work/build" --log-level WARNING -DHOPSIZE_BUNDLE="$work/libraries" \
  -DHOPSIZE_{CUDA,OPENCL,VULKAN,WEBGPU,ONNXRUNTIME}=ON -DHOPSIZE_{AUDIO,CLI}=OFF
cmake --build "$work/build" --parallel "$1"
"$CC" -Iinclude examples/tone_peaks.c "$work/build/lib/libhopsize.dylib" -o "$work/tone_peaks"
echo "The library and the ONNX operators link for macOS. SKIPPED: running it, which needs a Mac"
