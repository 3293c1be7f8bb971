#include "support/signals.hpp"

#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numbers>
#include <random>
#include <stdexcept>
#include <string_view>

namespace hopsize::test {
namespace {

std::filesystem::path folder(const char* variable, const char* usual) {
  const char* given = std::getenv(variable);
  return given != nullptr ? given : usual;
}

// Both recordings are mono 16-bit PCM with the plain 44-byte header.
Samples read_wav(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::array<char, 44> header = {};
  if (!file.read(header.data(), header.size()) || std::string_view(&header[36], 4) != "data") {
    throw std::runtime_error("cannot read " + path.string() +
                             ": install pocketsphinx-testdata, or see docs/cpp.md");
  }
  Samples samples;
  for (std::int16_t sample = 0; file.read(reinterpret_cast<char*>(&sample), sizeof sample);) {
    samples.push_back(sample / 32768.0);
  }
  return samples;
}

double uniform(std::mt19937& bits) { return static_cast<double>(bits() >> 8) * 0x1p-23 - 1; }

}  // namespace

Array noise(const Shape& shape, unsigned seed) {
  std::mt19937 bits(seed);
  return mapped(Array{shape}, [&](Complex) { return uniform(bits); });
}

Array complex_noise(const Shape& shape, unsigned seed) {
  std::mt19937 bits(seed);
  return mapped(Array{shape}, [&](Complex) { return Complex{uniform(bits), uniform(bits)}; });
}

Samples sine(std::int64_t samples, double cycles, double amplitude) {
  Samples result(samples);
  for (std::int64_t n = 0; n < samples; ++n) {
    result[n] = static_cast<float>(amplitude * std::sin(2 * std::numbers::pi * cycles * n));
  }
  return result;
}

Samples speech(std::int64_t samples, int take) {
  static const Samples recording =
      read_wav(folder("HOPSIZE_SPEECH_DATA", "/usr/share/pocketsphinx/test/data/librivox") /
               "sense_and_sensibility_01_austen_64kb-0870.wav");
  constexpr std::int64_t kFirstWord = 5000;
  Samples result(samples);
  for (std::int64_t n = 0; n < samples; ++n) {
    result[n] = recording[(kFirstWord + std::int64_t{take} * 17011 + n) % std::ssize(recording)];
  }
  return result;
}

Array speech_clips(int clips, std::int64_t samples) {
  Table rows(clips);
  for (int clip = 0; clip < clips; ++clip) {
    rows[clip] = speech(samples, clip);
  }
  return from_rows(rows);
}

std::optional<Samples> ecg() {
  const std::filesystem::path path =
      folder("HOPSIZE_TEST_DATA", HOPSIZE_USUAL_TEST_DATA) / "recordings/ecg-mitbih-208.wav";
  if (!std::filesystem::exists(path)) {
    return std::nullopt;
  }
  return read_wav(path);
}

Samples scaled(Samples samples, double gain) {
  for (double& sample : samples) {
    sample *= gain;
  }
  return samples;
}

}  // namespace hopsize::test
