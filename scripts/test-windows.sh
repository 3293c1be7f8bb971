#!/usr/bin/env bash
# test-windows.sh JOBS: everything built with MinGW. Under wine, the CPU's tests, and the main job
# from the command and from conda-forge's Python.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$HOPSIZE_BUILD/windows
speech=${HOPSIZE_SPEECH_DATA:-/usr/share/pocketsphinx/test/data/librivox}
export CMAKE_TOOLCHAIN_FILE=$PWD/packaging/mingw.cmake
mingw=x86_64-w64-mingw32
HOST=$mingw CC=$mingw-gcc-posix CXX=$mingw-g++-posix AR=$mingw-ar RANLIB=$mingw-ranlib \
  packaging/build-libraries.sh "$HOPSIZE_BUILD/sources" "$work/libraries"

if [[ ! -e $work/libraries/lib/libgmock_main.a ]]; then
  cmake -S /usr/src/googletest -B "$work/googletest" --log-level WARNING \
    -DCMAKE_INSTALL_PREFIX="$work/libraries" -DCMAKE_INSTALL_LIBDIR=lib
  cmake --build "$work/googletest" --parallel "$1" --target install >/dev/null
fi
# CMake asks this machine's Python about the other, so their versions must agree.
version=$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_python_version())')
if [[ ! -e $work/python/Lib/site-packages/numpy ]]; then
  CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --prefix "$work/python" --platform win-64 \
    -c conda-forge python="$version"
  .venv/bin/pip install --quiet --target "$work/python/Lib/site-packages" --platform win_amd64 \
    --no-warn-conflicts --only-binary :all: numpy
fi

cmake -S . -B "$work/build" --log-level WARNING -DHOPSIZE_BUNDLE="$work/libraries" \
  -DHOPSIZE_{AUDIO,CLI,METAL_EXPORT,ONNXRUNTIME,CUDA,OPENCL,VULKAN,WEBGPU,PYTHON,TESTS}=ON \
  -DHOPSIZE_X86_TARGETS=AVX2 \
  -DPython_EXECUTABLE="$PWD/.venv/bin/python" -DNB_SUFFIX=.pyd \
  -DPython_INCLUDE_DIR="$work/python/include" -DPython_LIBRARY="$work/python/libs/python${version/./}.lib"
cmake --build "$work/build" --parallel "$1"

unset HOPSIZE_REQUIRE HOPSIZE_WGPU_LIBRARY
# Not in the checkout, since it has a link to the root of the disk.
WINEPREFIX=$(mktemp -d)
trap 'wineserver -k || true; rm -rf "$WINEPREFIX"' EXIT
# After wine's debugger, a crash would end with status 0.
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b;winedbg.exe=d' LC_ALL=C.UTF-8
export HOPSIZE_SPEECH_DATA=$speech
wine winecfg /v win10
for program in cpu_tests capi_test api_test; do
  echo "== $program"
  wine "$work/build/bin/$program.exe" --gtest_brief=1 \
    --gtest_filter='-Huge*:*/cuda:*/opencl:*/vulkan:*/webgpu:*/tight:*/hopper' | cat
done

scripts/prepare-job.sh "$work/job"
# Python under wine can print to a pipe, but not to a file.
PYTHONPATH=Z:$work/build/python WINEPATH="Z:$work/python/Library/bin" wine "$work/python/python.exe" \
  tests/packages/main_job.py "Z:$work/job" "Z:$work/build/bin/hopsize.exe" </dev/null 2>&1 |
  tee "$work/job.log"
grep -q 'does the job' "$work/job.log"
.venv/bin/python tests/packages/interrupt.py wine "$work/build/bin/hopsize.exe"
tests/packages/drives.sh "$work/build/bin/hopsize.exe" "$work/job"
