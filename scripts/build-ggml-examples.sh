#!/usr/bin/env bash
# Builds examples/ggml against conda-forge's whisper.cpp, and converts whisper-tiny for it.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-tools.sh whisper
work=$HOPSIZE_BUILD/ggml
whisper=$HOPSIZE_BUILD/tools/whisper
cmake --install "$HOPSIZE_BUILD" --prefix "$work/hopsize" >/dev/null
# That whisper.cpp needs its own, newer C++ library.
cmake -S examples/ggml -B "$work" --log-level WARNING -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_PREFIX_PATH="$work/hopsize;$whisper" \
  -DCMAKE_EXE_LINKER_FLAGS="-L'$whisper/lib' -Wl,-rpath,'$whisper/lib'"
cmake --build "$work"
[[ -s $work/ggml-tiny.bin ]] || .venv/bin/python tests/engines/write_ggml_model.py "$work/ggml-tiny.bin"
