#!/usr/bin/env bash
# fetch-sources.sh FOLDER: the sources of all that a wheel bundles, from Debian 12. They are the
# versions that the tests run against.
set -euo pipefail
shopt -s nullglob

patched=(ffmpeg flac fmtlib freetype glslang highway libogg libsndfile libvorbis spirv-cross)
# These are taken as released. Debian's patches would need their `configure` to be made again.
plain=(cairo libpng1.6 opus pixman zlib)
# Headers and a font, which are the same for every platform, and the licences of MinGW's runtime.
unpacked=(fonts-dejavu-core libcli11-dev libvulkan-dev libxxhash-dev mingw-w64-common nlohmann-json3-dev
  opencl-c-headers)

folder=$(realpath -m "$1")
# Debian 12 has no ONNX Runtime, so its headers are conda-forge's.
if [[ ! -e $folder/onnxruntime/LICENSE ]]; then
  "$(dirname "$0")/../scripts/install-tools.sh" onnxruntime
  runtime=$HOPSIZE_BUILD/tools/onnxruntime
  install -D -m 644 -t "$folder/onnxruntime" "$runtime"/include/onnxruntime/core/session/*_c_api.h \
    "$runtime/licenses/LICENSE"
fi
[[ ! -e $folder/VERSIONS ]] || exit 0
mkdir -p "$folder"
apt=$(mktemp -d)
trap 'rm -rf "$apt"' EXIT
mkdir -p "$apt/lists/partial"
options=(-q -o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt" -o APT::Sandbox::User=root)

# The system's own mirrors, and its configuration stays as it is.
# shellcheck disable=SC2016
apt-get "${options[@]}" indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' | sort -u |
  sed -nE 's/^.* bookworm(-updates|-security)?$/deb & main\ndeb-src & main/p' >"$apt/sources.list"
if [[ ! -s $apt/sources.list ]]; then
  echo "$0: this needs Debian 12, or a container of it" >&2
  exit 1
fi
options+=(-o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts=/nonexistent)
apt-get "${options[@]}" update

cd "$apt"
apt-get "${options[@]}" source --download-only --only-source "${patched[@]}"
apt-get "${options[@]}" source --tar-only --only-source "${plain[@]/%//bookworm}"
apt-get "${options[@]}" download "${unpacked[@]}"
# apt has checked the files already.
for name in "${patched[@]}"; do
  rm -rf "${folder:?}/$name"
  dpkg-source --no-copy --no-check --extract "$name"_*.dsc "$folder/$name" >/dev/null
done
for name in "${plain[@]}"; do
  mkdir -p "$folder/$name"
  tar --extract --strip-components 1 --directory "$folder/$name" --file "$name"_*.orig.tar.*[^c]
done
for name in "${unpacked[@]}"; do
  dpkg-deb --extract "$name"_*.deb "$folder/unpacked"
done
# PyPI's wgpu has WebGPU's headers, but does not install on Python 3.10.
python3 -m venv pip
pip/bin/pip install --quiet --no-deps --only-binary :all: --python-version 3.12 --target wgpu 'wgpu==0.33.*'
cp wgpu/wgpu/resources/*.h "$folder/unpacked/usr/include"
install -D wgpu/wgpu-*.dist-info/licenses/LICENSE "$folder/unpacked/usr/share/doc/wgpu/copyright"
rm -rf "$folder/cairo/test/reference" "$folder"/unpacked/{etc,usr/lib,usr/share/mingw-w64}
for name in "${patched[@]}" "${plain[@]}" "${unpacked[@]}"; do
  files=("$name"_*.dsc "$name"_*.deb "$name"_*.orig.tar.*)
  basename "${files[0]}" | sed -E 's/(\.dsc|_[a-z0-9]+\.deb|\.orig\.tar\..*)$//; s/_/ /'
done >"$folder/VERSIONS"
