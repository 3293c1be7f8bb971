#!/usr/bin/env bash
# test.sh quick|thorough|huge|cluster JOBS: the first two run CTest and pytest side by side, and end
# with what each of them skipped.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

export PYTHONPATH=$HOPSIZE_BUILD/python
log=$HOPSIZE_BUILD/ctest.log
# NVRTC from NVIDIA's pip package, for machines without the CUDA toolkit.
nvrtc=$(echo "$PWD"/.venv/lib/python*/site-packages/nvidia/cu13/lib)
export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$nvrtc
# lavapipe takes longer to optimise the tests' kernels than to run them.
export GALLIVM_PERF=nopt

echo "== Devices"
"$HOPSIZE_BUILD/bin/hopsize" devices

chosen=()
case $1 in
  quick) chosen=(--label-exclude thorough) ;;
  thorough) export HOPSIZE_TEST_THOROUGH=1 ;;
  huge) HOPSIZE_TEST_HUGE=1 exec "$HOPSIZE_BUILD/bin/api_test" --gtest_filter='Huge*' ;;
  cluster) exec .venv/bin/python -m pytest -q -ra tests/cluster ;;
  *)
    echo "$0: unknown suite: $1" >&2
    exit 2
    ;;
esac

ctest --test-dir "$HOPSIZE_BUILD" "${chosen[@]}" --parallel "$2" --output-on-failure --no-tests=error \
  >"$log" 2>&1 &
ctest=$!
trap 'kill "$ctest" 2>/dev/null; exit 130' INT TERM

echo "== pytest"
.venv/bin/python -m pytest -q -ra tests/cli tests/export tests/python
pytest_status=$?

echo "== CTest"
wait "$ctest"
ctest_status=$?
# CTest counts a program as passed when some of its cases were skipped. GoogleTest gives each
# reason on the line after the place.
sed -n '/: Skipped$/{n;p}' "$HOPSIZE_BUILD/Testing/Temporary/LastTest.log" | sort | uniq -c |
  sed -E 's/^ *([0-9]+)/SKIPPED [\1]/'
cat "$log"

if ((pytest_status != 0 || ctest_status != 0)); then
  echo "FAILED: pytest ended with status $pytest_status, CTest with $ctest_status" >&2
  exit 1
fi
