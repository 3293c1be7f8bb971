// Times launch shapes on a GPU, to choose the rules of tile_shape.cpp. Reads one trial a line:
//
//   WORKLOAD [COLUMN_RADIX FRAMES THREADS FRAMES_PER_THREAD RESIDENT_GROUPS BINS_FASTEST
//   ROW_RADIX...]
//
// A workload is a preset, or KIND/N_FFT/HOP with a kind of `make_task`. Without a shape, the
// library chooses. Usage: shape_search BACKEND [CLIPS] < trials

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <functional>
#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "gpu/gpu_engine.hpp"
#include "hopsize/hopsize.hpp"

namespace {

using hopsize::DataType;
using hopsize::Device;
using hopsize::Shape;
using hopsize::View;

constexpr std::int64_t kSamples = 480000;

struct Arrays {
  View input;
  View output;

  [[nodiscard]] static View as(const View& memory, const Shape& shape,
                               DataType type = DataType::float32) {
    return {.data = memory.data, .type = type, .shape = shape, .memory = hopsize::Memory::device};
  }
};

/// Runs on some clips, and returns how many frames that was.
using Task = std::function<std::int64_t(std::int64_t clips)>;

Task analysis_task(const hopsize::AnalysisOptions& options, const Device& device, Arrays arrays) {
  const bool is_complex = options.spectrum == hopsize::Spectrum::complex;
  return [=, plan = hopsize::Analysis(options, device)](std::int64_t clips) {
    plan.run(Arrays::as(arrays.input, {1, clips, kSamples}),
             Arrays::as(arrays.output, plan.output_shape(clips, kSamples),
                        is_complex ? DataType::complex64 : DataType::float32));
    return clips * plan.frames(kSamples);
  };
}

Task synthesis_task(bool polar, int n_fft, int hop, const Device& device, Arrays arrays) {
  return [=, plan = hopsize::Synthesis({n_fft, hop}, device)](std::int64_t clips) {
    const Shape shape = {clips, kSamples / hop, n_fft / 2 + 1};
    const View out = Arrays::as(arrays.output, {1, clips, plan.samples(shape[1])});
    if (polar) {
      View magnitude = Arrays::as(arrays.input, shape);
      magnitude.strides = {shape[1] * shape[2], 1, shape[1]};
      View phase = magnitude;
      phase.byte_offset = 4 * hopsize::element_count(shape);
      plan.run_polar(magnitude, phase, out, hopsize::MagnitudeScale::log);
    } else {
      plan.run(Arrays::as(arrays.input, shape, DataType::complex64), out);
    }
    return clips * shape[1];
  };
}

Task make_task(std::string workload, const Device& device, Arrays arrays) {
  std::ranges::replace(workload, '/', ' ');
  std::string kind;
  int n_fft = 0;
  int hop = 0;
  std::istringstream(workload) >> kind >> n_fft >> hop;
  if (n_fft == 0) {
    return analysis_task(hopsize::preset(kind), device, arrays);
  }
  if (kind == "inverse" || kind == "polar") {
    return synthesis_task(kind == "polar", n_fft, hop, device, arrays);
  }
  if (kind == "welch") {
    const hopsize::Welch plan(
        {.nperseg = n_fft, .noverlap = n_fft - hop, .detrend = hopsize::Detrend::none}, device);
    return [=](std::int64_t clips) {
      plan.run(Arrays::as(arrays.input, {1, clips, kSamples}),
               Arrays::as(arrays.output, {1, clips, n_fft / 2 + 1}));
      return clips * (kSamples / hop);
    };
  }
  hopsize::AnalysisOptions options{.framing = {n_fft, hop}};
  if (kind == "bands") {
    options = hopsize::band_levels({.sr = 44100, .framing = options.framing});
  } else if (kind == "mel") {
    options.spectrum = hopsize::Spectrum::power;
    options.mel.emplace();
    options.layout = hopsize::Layout::frames_last;
  } else if (kind == "magnitude") {
    options.spectrum = hopsize::Spectrum::power;
    options.power = 1;
  } else if (kind != "stft") {
    throw std::invalid_argument("unknown workload " + kind);
  }
  return analysis_task(options, device, arrays);
}

Task prepare(const std::string& trial, const std::shared_ptr<hopsize::gpu::Driver>& driver,
             Arrays arrays) {
  std::istringstream words(trial);
  std::string workload;
  hopsize::gpu::TileShape shape;
  words >> workload >> shape.column_radix >> shape.frames >> shape.threads >>
      shape.frames_per_thread >> shape.resident_groups >> shape.bins_fastest;
  for (int radix = 0; words >> radix;) {
    shape.row_radices.push_back(radix);
  }
  const Device device(hopsize::gpu::make_engine(
      driver, driver->limits(), shape.row_radices.empty() ? std::nullopt : std::optional(shape)));
  Task task = make_task(workload, device, arrays);
  task(1);
  return task;
}

double nanoseconds_per_frame(const Task& task, std::int64_t clips, hopsize::gpu::Driver& driver) {
  std::vector<double> times;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    const std::int64_t frames = task(clips) + task(clips) + task(clips) + task(clips);
    driver.open_queue(nullptr)->finish();
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    times.push_back(time.count() / static_cast<double>(frames));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void search(const std::string& backend, std::int64_t clips) {
  const auto driver = hopsize::gpu::open_driver(backend, 0);
  // Room for spectra of four-fold overlap.
  const std::int64_t words = 5 * clips * kSamples;
  std::vector<float> noise(words);
  std::minstd_rand random;  // NOLINT(cert-msc51-cpp): the same input in every run.
  std::generate_n(noise.begin(), kSamples,
                  [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
  for (std::int64_t first = kSamples; first < words; first += kSamples) {
    std::copy_n(noise.begin(), kSamples, noise.begin() + first);
  }
  const auto input = driver->allocate(4 * words, std::as_bytes(std::span(noise)));
  const auto output = driver->allocate(4 * words, {});

  std::vector<std::string> trials;
  for (std::string line; std::getline(std::cin, line);) {
    trials.push_back(line);
  }
  std::vector<Task> tasks(trials.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> compilers(std::thread::hardware_concurrency());
  for (std::jthread& compiler : compilers) {
    compiler = std::jthread([&] {
      for (std::size_t index = next++; index < trials.size(); index = next++) {
        try {
          tasks[index] = prepare(trials[index], driver, {{input.get()}, {output.get()}});
        } catch (const std::exception& error) {
          std::fprintf(stderr, "%s: %s\n", trials[index].c_str(), error.what());
        }
      }
    });
  }
  compilers.clear();
  for (std::size_t index = 0; index < trials.size(); ++index) {
    if (tasks[index]) {
      std::printf("%8.3f ns  %s\n", nanoseconds_per_frame(tasks[index], clips, *driver),
                  trials[index].c_str());
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    search(argc > 1 ? argv[1] : "cuda", argc > 2 ? std::stoi(argv[2]) : 256);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
