#!/usr/bin/env bash
# install-tools.sh TOOL...: what Debian 12 lacks, from conda-forge, each in $HOPSIZE_BUILD/tools/TOOL.
set -euo pipefail

for tool in "$@"; do
  case $tool in
    emscripten) packages=(emscripten=4.0.9) ;;
    # Apart, since Emscripten's package brings a version that is too old for it.
    binaryen) packages=('binaryen>=121') ;;
    highway) packages=(libhwy=1.2.0) ;;
    js) packages=(biome=2.4 typescript=5.9) ;;
    onnxruntime) packages=('onnxruntime-cpp=1.24.*=*cpu') ;;
    whisper) packages=(whisper.cpp=1.8.3) ;;
    actionlint) packages=(actionlint) ;;
    *)
      echo "$0: unknown tool: $tool" >&2
      exit 2
      ;;
  esac
  prefix=$HOPSIZE_BUILD/tools/$tool
  [[ $(cat "$prefix/installed" 2>/dev/null) != "${packages[*]}" ]] || continue
  if ! command -v micromamba >/dev/null; then
    echo "$0: this needs micromamba, to install ${packages[*]} from conda-forge" >&2
    exit 1
  fi
  echo "Installing ${packages[*]} into $prefix"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" -c conda-forge "${packages[@]}"
  if [[ $tool == highway || $tool == onnxruntime ]]; then
    # Their headers go into our packages, and conda leaves licences in its cache.
    record=("$prefix/conda-meta/${packages[0]%%=*}"-*.json)
    cp -r "$(sed -nE 's/.*"extracted_package_dir": "(.*)".*/\1/p' "${record[0]}")/info/licenses" "$prefix"
  fi
  echo "${packages[*]}" >"$prefix/installed"
done
