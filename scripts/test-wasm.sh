#!/usr/bin/env bash
# test-wasm.sh JOBS: the tests of dist/js and the example page, and the numerical suite under node.
set -euo pipefail
cd "$(dirname "$0")/.."

export CONDA_PREFIX=$HOPSIZE_BUILD/tools/js
export PATH=$CONDA_PREFIX/bin:$PATH
node --expose-gc --test tests/js/package.test.mjs
tsc --noEmit --strict --target es2022 --module nodenext --lib es2022 tests/js/types.mts
PYTHONPATH=$HOPSIZE_BUILD/python .venv/bin/python -m pytest -q -ra tests/js

scripts/build-wasm.sh "$1" api_test
echo "SKIPPED: the tests of GPUs, threads, processes and huge arrays, which WebAssembly lacks"
# A test that starts a thread would wait for ever.
timeout 600 node "$HOPSIZE_BUILD/wasm/tests/api_test.js" --gtest_brief=1 \
  --gtest_filter='-*PushAllocates*:*ManyThreads*:*/cuda:*/opencl:*/vulkan:*/webgpu:*/tight:*/hopper'
