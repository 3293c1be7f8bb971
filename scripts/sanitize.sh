#!/usr/bin/env bash
# sanitize.sh address|thread JOBS [SECONDS]: the CPU's tests under Clang's sanitizers. `address` also
# checks for undefined behaviour, and then fuzzes the C interface for so many seconds.
set -euo pipefail
cd "$(dirname "$0")/.."

build=$HOPSIZE_BUILD/$1
if [[ $1 == address ]]; then
  sanitizers=address,undefined,fuzzer-no-link
  programs=(capi_test cpu_tests api_test capi_fuzzer)
else
  sanitizers=thread
  programs=(capi_test cpu_tests)
fi

cmake -S . -B "$build" --log-level WARNING -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-g1 -w' \
  -DCMAKE_CXX_COMPILER="${CLANG:-clang++-22}" -DHOPSIZE_SANITIZE="$sanitizers" -DHOPSIZE_TESTS=ON \
  -DHOPSIZE_X86_TARGETS=AVX2 -DHOPSIZE_{AUDIO,CLI,CUDA,OPENCL,VULKAN,WEBGPU}=OFF
cmake --build "$build" --parallel "$2" --target "${programs[@]}"

unset HOPSIZE_REQUIRE
export ASAN_OPTIONS=external_symbolizer_path=/usr/bin/addr2line UBSAN_OPTIONS=print_stacktrace=1
# One test starts threads in a forked child.
export TSAN_OPTIONS=$ASAN_OPTIONS:die_after_fork=0
for program in "${programs[@]}"; do
  echo "== $program, with $sanitizers"
  if [[ $program == capi_fuzzer ]]; then
    mkdir -p "$build/corpus"
    "$build/bin/$program" "$build/corpus" -max_total_time="$3" -max_len=400 -len_control=0 \
      -timeout=30 -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$build/"
  else
    seq 0 $(($2 - 1)) | xargs -P "$2" -I {} env GTEST_TOTAL_SHARDS="$2" GTEST_SHARD_INDEX={} \
      "$build/bin/$program" --gtest_brief=1 \
      --gtest_filter='-Huge*:*SCALAR:*EMU128:*SSE2:*/cuda:*/opencl:*/vulkan:*/webgpu:*/tight:*/hopper'
  fi
done
