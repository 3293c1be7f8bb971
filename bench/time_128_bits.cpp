// time_128_bits REPEATS <SAMPLES: the least seconds that Whisper's features of these float32
// samples take on one thread, with the processor's 128-bit vectors. time_wasm.mjs does the same.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include "cpu/cpu_engine.hpp"
#include "hopsize/hopsize.hpp"

int main(int count, char** words) {
  using namespace hopsize;
  std::vector<float> samples;
  for (float sample = 0; std::fread(&sample, sizeof sample, 1, stdin) == 1;) {
    samples.push_back(sample);
  }
  const std::vector<std::string> targets = cpu::simd_targets();
  const std::string target = targets[0].starts_with("NEON") ? targets[0] : "SSE4";
  const Analysis plan(preset("whisper-80"), Device(cpu::make_engine(target)));
  const Shape shape = plan.output_shape(1, std::ssize(samples));
  std::vector<float> features(element_count(shape));
  std::chrono::duration<double> least = std::chrono::hours(1);
  for (int repeats = count > 1 ? std::stoi(words[1]) : 1; repeats > 0; --repeats) {
    const auto start = std::chrono::steady_clock::now();
    plan.run(view(samples), view(features, shape), {}, {.threads = 1});
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  std::printf("%g\n", least.count());
}
