#!/usr/bin/env bash
# install-packages.sh GROUP...: installs those of the groups' Debian packages that are missing.
set -euo pipefail

packages=()
architecture=
for group in "$@"; do
  case $group in
    build)
      packages+=(g++ cmake ninja-build pkg-config libhwy-dev
        libavformat-dev libavcodec-dev
        libsndfile1-dev libogg-dev libvorbis-dev libopus-dev libcli11-dev libfmt-dev
        nlohmann-json3-dev libcairo2-dev libpng-dev libxxhash-dev fonts-dejavu-core)
      ;;
    speech) packages+=(pocketsphinx-testdata) ;;
    test)
      packages+=(libgtest-dev libgmock-dev librapidcheck-dev ffmpeg python3-dev python3-venv
        opencl-c-headers ocl-icd-libopencl1 pocl-opencl-icd oclgrind
        libvulkan-dev glslang-dev glslang-tools spirv-tools
        mesa-vulkan-drivers vulkan-validationlayers libspirv-cross-c-shared-dev chromium iproute2)
      ;;
    dist) packages+=(dpkg-dev python3-venv nasm bzip2 xz-utils) ;;
    root) packages+=(debootstrap) ;;
    mingw) packages+=(g++-mingw-w64-x86-64-posix) ;;
    wine) packages+=(wine wine64 googletest) ;;
    googletest) packages+=(googletest) ;;
    bench) packages+=(sox) ;;
    sanitize) [[ -n ${CLANG:-} ]] || packages+=(clang-22 libclang-rt-22-dev) ;;
    arm)
      architecture=arm64
      packages+=(g++-aarch64-linux-gnu qemu-user libhwy-dev:arm64 libgtest-dev:arm64
        libgmock-dev:arm64 librapidcheck-dev:arm64)
      ;;
    lint)
      [[ -n ${CLANG_FORMAT:-} ]] || packages+=(clang-format-14)
      [[ -n ${CLANG_TIDY:-} ]] || packages+=(clang-tidy-22)
      packages+=(git shellcheck)
      ;;
    *)
      echo "$0: unknown group: $group" >&2
      exit 2
      ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu. Assuming that you have the like of: ${packages[*]}"
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  if [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
    missing+=("$package")
  fi
done
((${#missing[@]} > 0)) || exit 0

echo "Installing missing packages: ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo "${as_root[@]}")
fi
[[ -z $architecture ]] || "${as_root[@]}" dpkg --add-architecture "$architecture"
apt=("${as_root[@]}" apt-get -q -o DPkg::Lock::Timeout=300)
# One unreachable source, of another program, should not stop the installation.
"${apt[@]}" update || true
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
