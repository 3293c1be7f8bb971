#!/usr/bin/env bash
# Writes the manylinux wheels and the sdist to dist/.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$HOPSIZE_BUILD/dist
if ! command -v micromamba >/dev/null; then
  echo "$0: this needs micromamba, for a compiler that links against an old glibc" >&2
  exit 1
fi
# from_conda NAME PACKAGE...
from_conda() {
  [[ -d $work/$1/bin ]] || micromamba create --quiet --yes --prefix "$work/$1" -c conda-forge "${@:2}"
}

machine=$(uname -m)
from_conda compiler {gxx_linux-"${machine/x86_/}"=13,sysroot_linux-"${machine/x86_/}"=2.28}
export CC=$work/compiler/bin/$machine-conda-linux-gnu-gcc
export CXX=$work/compiler/bin/$machine-conda-linux-gnu-g++
# It would have the programs search its own folder for libraries, on every user's machine.
sed -i 's/%{!static:-rpath [^}]*}//' "$("$CC" -print-file-name=specs)"
export HOPSIZE_BUNDLE=$work/libraries
packaging/build-libraries.sh "$HOPSIZE_BUILD/sources" "$HOPSIZE_BUNDLE"

rm -rf "$work/wheels"
rm -f dist/hopsize-*.whl
# One build folder, so that only the extension is compiled again. 3.12's wheel serves later versions.
for version in 3.12 3.11 3.10; do
  from_conda "python$version" "python=$version" pip
  "$work/python$version/bin/python" -m pip wheel --no-deps --wheel-dir "$work/wheels" \
    --config-settings build-dir="$work/build" .
done
PATH=$PWD/.venv/bin:$PATH auditwheel repair --plat "manylinux_2_28_$machine" --only-plat \
  --wheel-dir dist "$work"/wheels/*.whl
.venv/bin/python -m build --sdist
ls -l dist
