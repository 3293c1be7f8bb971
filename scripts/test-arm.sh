#!/usr/bin/env bash
# test-arm.sh JOBS: the CPU's tests on NEON, cross-compiled and run under QEMU.
set -euo pipefail
cd "$(dirname "$0")/.."

build=$HOPSIZE_BUILD/arm
programs=(api_test capi_test cpu_tests)
cmake -S . -B "$build" --log-level WARNING -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
  -DHOPSIZE_TESTS=ON -DHOPSIZE_{AUDIO,CLI,ONNXRUNTIME,CUDA,OPENCL,VULKAN,WEBGPU}=OFF
cmake --build "$build" --parallel "$1" --target "${programs[@]}"

unset HOPSIZE_REQUIRE
echo "SKIPPED: the two tests that start threads in a forked child, where QEMU aborts"
for program in "${programs[@]}"; do
  echo "== $program"
  qemu-aarch64 "$build/bin/$program" --gtest_brief=1 \
    --gtest_filter='-*Child*:Huge*:*/cuda:*/opencl:*/vulkan:*/webgpu:*/tight:*/hopper'
done
