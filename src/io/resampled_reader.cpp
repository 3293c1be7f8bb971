#include "io/resampled_reader.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/file.hpp"
#include "io/resampler.hpp"

namespace hopsize::io {
namespace {

constexpr int kMinSampleRate = 100;
constexpr int kMaxSampleRate = 10'000'000;
constexpr int kMaxUpsampling = 1000;

bool can_resample(double rate) {
  return rate >= kMinSampleRate && rate <= kMaxSampleRate && rate == std::floor(rate);
}

}  // namespace

template <class T>
struct ResampledReader<T>::Channel {
  Resampler<T> resampler;
  std::vector<T> in = {};
  std::vector<T> out = {};
};

template <class T>
ResampledReader<T>::ResampledReader(AudioReader& reader, double rate)
    : reader_(reader), rate_(rate) {
  require_reachable();
}

template <class T>
ResampledReader<T>::~ResampledReader() = default;

template <class T>
bool ResampledReader<T>::read(std::vector<T>& samples) {
  const double from = reader_.rate();
  if (from == rate_) {
    return reader_.read(samples);
  }
  require_reachable();
  const std::size_t channels = reader_.channels();
  while (channels_.size() < channels) {
    channels_.push_back({{static_cast<int>(from), static_cast<int>(rate_)}});
  }
  unresampled_.clear();
  const bool has_more = reader_.read(unresampled_);
  const bool is_last_at_rate = !has_more || reader_.rate() != from;
  const auto resample = [&](Resampler<T>& resampler, std::span<const T> in, std::vector<T>& out) {
    resampler.push(in, out);
    if (is_last_at_rate) {
      resampler.finish(out);
    }
  };
  if (channels == 1) {
    resample(channels_[0].resampler, unresampled_, samples);
  } else {
    const std::size_t start = samples.size();
    for (std::size_t channel = 0; channel < channels; ++channel) {
      auto& [resampler, in, out] = channels_[channel];
      in.resize(unresampled_.size() / channels);
      for (std::size_t i = 0; i < in.size(); ++i) {
        in[i] = unresampled_[i * channels + channel];
      }
      out.clear();
      resample(resampler, in, out);
      samples.resize(start + out.size() * channels);
      for (std::size_t i = 0; i < out.size(); ++i) {
        samples[start + i * channels + channel] = out[i];
      }
    }
  }
  if (is_last_at_rate) {
    channels_.clear();
  }
  return has_more;
}

template <class T>
void ResampledReader<T>::require_reachable() const {
  const double from = reader_.rate();
  if (from != rate_ &&
      (!can_resample(from) || !can_resample(rate_) || rate_ > kMaxUpsampling * from)) {
    throw FileError(
        reader_.name(),
        fmt::format("its sample rate is {} Hz and cannot become {} Hz: both must be whole "
                    "numbers from {} to {} Hz, the second at most {} times the first",
                    from, rate_, kMinSampleRate, kMaxSampleRate, kMaxUpsampling));
  }
}

template class ResampledReader<float>;
template class ResampledReader<double>;

}  // namespace hopsize::io
