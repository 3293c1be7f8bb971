#!/usr/bin/env bash
# compile-typescript.sh FOLDER COMMAND...: compiles js/src. The command prints the options' types.
set -euo pipefail
cd "$(dirname "$0")/.."

export CONDA_PREFIX=$HOPSIZE_BUILD/tools/js
export PATH=$CONDA_PREFIX/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r js/src js/tsconfig.json "$work"
"${@:2}" >"$work/src/options.d.ts"
tsc --project "$work" --outDir "$1"
cp "$work"/src/*.d.ts "$1"
