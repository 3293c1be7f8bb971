#!/usr/bin/env bash
# lint.sh JOBS [FOLDER]: runs every linter, and fails if any of them does. clang-tidy takes its
# compile commands from that build folder.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

jobs=$1
build=${2:-$HOPSIZE_BUILD}
failed=()
check() {
  echo "== $1"
  "${@:2}" || failed+=("$1")
}

# on_files PATTERNS COMMAND...: tracked files, and new ones that are not ignored.
on_files() {
  local patterns
  read -ra patterns <<<"$1"
  git ls-files -z --cached --others --exclude-standard "${patterns[@]}" | xargs -0 "${@:2}"
}

check clang-format on_files '*.cpp *.hpp *.c *.h' "${CLANG_FORMAT:-clang-format-14}" --dry-run --Werror
check shellcheck on_files '*.sh .ci/run' shellcheck
check 'ruff format' .venv/bin/ruff format --check .
check 'ruff check' .venv/bin/ruff check .
check mypy env MYPYPATH="$HOPSIZE_BUILD/python" .venv/bin/mypy

export CONDA_PREFIX=$HOPSIZE_BUILD/tools/js
check biome "$CONDA_PREFIX/bin/biome" ci --error-on-warnings --colors off
# The example page is checked against the package's types.
check_types() {
  local site=$HOPSIZE_BUILD/lint/web
  rm -rf "$site"
  scripts/compile-typescript.sh "$site/js" "$HOPSIZE_BUILD/bin/print_option_types" &&
    cp examples/web/* "$site" && PATH=$CONDA_PREFIX/bin:$PATH tsc --project "$site"
}
check tsc check_types

# Clang cannot read GCC's precompiled headers.
commands=$build/lint/compile_commands.json
mkdir -p "$build/lint"
sed -E 's/ -include [^ ]*cmake_pch.hxx//' "$build/compile_commands.json" >"$commands"
tidy() {
  xargs -r -d '\n' -n 1 -P "$jobs" "${CLANG_TIDY:-clang-tidy-22}" --quiet -p "$build/lint" "$@"
}
# Files that are compiled as one are checked as one, and every other alone.
folders() { sed -nE 's|^ *"file": "(.*/Unity/.*)",?$|\1|p' "$commands"; }
in_folders() { folders | xargs -r -d '\n' sed -nE 's|^#include "(.*)"|\1|p'; }
check 'clang-tidy on folders' tidy --config-file .clang-tidy --checks -bugprone-suspicious-include < <(folders)
check 'clang-tidy on files' tidy < <(on_files '*.cpp *.c' realpath | grep -vxFf <(in_folders) |
  grep -vE '/(src/base/windows|examples/ggml)/')
check 'clang-tidy with whisper.cpp' "${CLANG_TIDY:-clang-tidy-22}" --quiet examples/ggml/*.cpp -- \
  -std=c++20 -Iinclude -isystem "$HOPSIZE_BUILD/tools/whisper/include"
mingw=$(echo /usr/lib/gcc/x86_64-w64-mingw32/*-posix/include/c++)
check 'clang-tidy for Windows' "${CLANG_TIDY:-clang-tidy-22}" --quiet src/base/windows/*.cpp -- \
  --target=x86_64-w64-mingw32 -std=c++20 -Iinclude -Isrc -DNOMINMAX -D_WIN32_WINNT=0x0A00 \
  -isystem "$mingw" -isystem "$mingw/x86_64-w64-mingw32"

if ((${#failed[@]} > 0)); then
  printf 'FAILED: %s\n' "${failed[@]}" >&2
  exit 1
fi
echo "All linters passed."
