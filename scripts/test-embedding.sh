#!/usr/bin/env bash
# test-embedding.sh JOBS: the library inside another CMake project, static and shared.
set -euo pipefail
cd "$(dirname "$0")/.."

root=$HOPSIZE_BUILD/embedding
# build NAME OPTION...
build() {
  cmake -S tests/embedding -B "$root/$1" --log-level WARNING -DCMAKE_BUILD_TYPE=Release "${@:2}"
  cmake --build "$root/$1" --parallel "$jobs"
  [[ $("$root/$1/in_c") == '770 Hz, and 1336 Hz at -6.0 dB' ]]
  [[ $("$root/$1/in_cpp") == '80 mels by 100 frames; the tone is in mel 26' ]]
  [[ $("$root/$1/in_c" cuda 2>&1) == *'leaves the back end out'* ]]
  "$root/$1/in_cpp17"
}
refuse() {
  if grep -E "$2"; then
    echo "FAILED: $1" >&2
    exit 1
  fi
}

jobs=$1
one_set=(-DHOPSIZE_X86_TARGETS= -DCMAKE_EXE_LINKER_FLAGS='-s -Wl,--gc-sections')
[[ $(uname -m) != x86_64 ]] || one_set+=(-DCMAKE_CXX_FLAGS='-march=haswell -maes')

build static -DFROM=subdirectory -DHOPSIZE_THREADS=OFF -DHOPSIZE_INSTALL=ON "${one_set[@]}"
find "$root/static" -name '*.o' | refuse 'more than the CPU is compiled' '/(gpu|io|cli|python)/|_gpu_'
nm --dynamic "$root/static/in_c" | refuse 'threads or drivers are used' 'pthread|6thread|dlopen'
bytes=$(stat --format %s "$root/static/in_c")
echo "A C program with the static library has $bytes bytes."
((bytes < 1500000))

cmake --install "$root/static" --prefix "$root/prefix" >/dev/null
build installed -DCMAKE_PREFIX_PATH="$root/prefix"
read -ra flags < <(PKG_CONFIG_PATH=$root/prefix/lib/pkgconfig pkg-config --cflags --libs hopsize)
cc examples/tone_peaks.c "${flags[@]}" -o "$root/by_pkg_config"
"$root/by_pkg_config"

build shared -DFROM=download -DBUILD_SHARED_LIBS=ON "${one_set[@]}"
ldd "$root/shared/in_c" | grep libhopsize
refuse 'the host has been changed' '^(HOPSIZE_[A-Z]*:STRING=(ON|AUTO)|PKG_CONFIG|Python|GTest)' \
  <"$root/shared/CMakeCache.txt"
cmake --install "$root/shared" --prefix "$root/nothing" | refuse 'it installs itself' Installing
echo "The library embeds."
