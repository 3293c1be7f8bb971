#include "io/stored_samples.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/file_error.hpp"
#include "io/npy.hpp"

namespace hopsize::io {
namespace {

constexpr std::int64_t kMaxChannels = 65535;

/// How many samples of each channel to read at once: few enough to stay in the cache.
std::int64_t block_length(std::int64_t channels, std::int64_t left) {
  return std::min(left, std::max<std::int64_t>(256, (1 << 15) / channels));
}

class PlainWav : public SampleSource {
 public:
  PlainWav(InputFile& file, const PlainSamples& samples) : file_(file), samples_(samples) {}

  std::optional<SampleBlock> next() override {
    const std::int64_t count = block_length(samples_.channels, samples_.frames - done_);
    if (count == 0) {
      return {};
    }
    bytes_.resize(count * samples_.frame_bytes);
    file_.read_at(samples_.offset + done_ * samples_.frame_bytes, bytes_);
    done_ += count;
    plane_ = reinterpret_cast<const std::uint8_t*>(bytes_.data());
    return SampleBlock{
        samples_.type, {&plane_, 1}, samples_.channels, count, static_cast<double>(samples_.rate)};
  }

 private:
  InputFile& file_;
  PlainSamples samples_;
  std::int64_t done_ = 0;
  std::vector<char> bytes_;
  const std::uint8_t* plane_ = nullptr;
};

class NpySignal : public SampleSource {
 public:
  NpySignal(InputFile& file, double rate) : array_(file), rate_(rate) {
    constexpr std::int64_t kTooFewForSamples = 16;
    const std::vector<std::int64_t>& shape = array_.shape();
    if (array_.type() >= NpyType::complex64 || shape.size() > 2) {
      throw FileError(file.name(), fmt::format("is {}, but a signal is real, and [samples] or "
                                               "[channels, samples]",
                                               array_.description()));
    }
    if (shape.front() > shape.back() && shape.back() <= kTooFewForSamples) {
      array_.transpose();
    }
    if (shape.front() > shape.back()) {
      const std::string reading =
          fmt::format("is {}, which is read as [channels, samples]; if time comes first, save x.T",
                      array_.description());
      if (shape.front() > kMaxChannels) {
        throw FileError(file.name(), reading);
      }
      warnings_.push_back(file.name() + ": " + reading);
    }
    if (shape.size() == 2 && shape.front() > kMaxChannels) {
      throw FileError(file.name(), fmt::format("has {} channels, but the most is {}", shape.front(),
                                               kMaxChannels));
    }
    channels_ = shape.size() == 2 ? static_cast<int>(shape.front()) : 1;
  }

  std::optional<SampleBlock> next() override {
    const std::int64_t count = block_length(channels_, array_.shape().back() - done_);
    if (count == 0) {
      return {};
    }
    const std::span<const char> piece = array_.read(done_, count);
    done_ += count;
    planes_.resize(array_.fortran_order() ? 1 : channels_);
    for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
      planes_[plane] =
          reinterpret_cast<const std::uint8_t*>(&piece[piece.size() / planes_.size() * plane]);
    }
    const SampleType real =
        array_.type() == NpyType::float32 ? SampleType::float32 : SampleType::float64;
    return SampleBlock{array_.type() == NpyType::int16 ? SampleType::int16 : real, planes_,
                       channels_, count, rate_};
  }

  [[nodiscard]] std::vector<std::string> warnings() const override { return warnings_; }

 private:
  NpyReader array_;
  double rate_;
  int channels_ = 1;
  std::int64_t done_ = 0;
  std::vector<const std::uint8_t*> planes_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::unique_ptr<SampleSource> open_plain_wav(InputFile& file, const PlainSamples& samples) {
  return std::make_unique<PlainWav>(file, samples);
}

std::unique_ptr<SampleSource> open_npy_signal(InputFile& file, double rate) {
  return std::make_unique<NpySignal>(file, rate);
}

}  // namespace hopsize::io
