#!/usr/bin/env bash
# lint.sh JOBS: runs every linter, and fails if any of them does.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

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
# Clang cannot read GCC's precompiled headers, and without them a missing include shows.
mkdir -p "$HOPSIZE_BUILD/lint"
sed -E 's/ -include [^ ]*cmake_pch.hxx//' "$HOPSIZE_BUILD/compile_commands.json" \
  >"$HOPSIZE_BUILD/lint/compile_commands.json"
check clang-tidy on_files '*.cpp *.c' -n 1 -P "$1" "${CLANG_TIDY:-clang-tidy-22}" --quiet -p "$HOPSIZE_BUILD/lint"

if ((${#failed[@]} > 0)); then
  printf 'FAILED: %s\n' "${failed[@]}" >&2
  exit 1
fi
echo "All linters passed."
