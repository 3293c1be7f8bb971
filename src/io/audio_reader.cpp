#include "io/audio_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/interruption.hpp"
#include "io/mixdown.hpp"
#include "io/npy.hpp"
#include "io/sources.hpp"

namespace hopsize::io {
namespace {

constexpr std::int64_t kChunkSamples = 1 << 14;

std::unique_ptr<SampleSource> open_source(InputFile& file, const ReadOptions& options) {
  if (file.peek(0, 1).empty()) {
    throw file.error("is empty");
  }
  if (is_npy(file)) {
    if (!options.npy_rate) {
      throw file.error("a .npy signal does not state its sample rate; give it as --sr");
    }
    return open_npy_signal(file, *options.npy_rate, options.npy_at_face_value, options.npy_complex);
  }
  std::unique_ptr<SampleSource> source = open_ogg(file);
  source = source ? std::move(source) : open_sound_file(file);
  return source ? std::move(source) : open_decoder(file);
}

SampleBlock first_block(const InputFile& file, SampleSource& source) {
  while (const std::optional<SampleBlock> block = source.next(0)) {
    if (block->missing + block->count > 0) {
      return *block;
    }
  }
  throw file.error("holds no samples");
}

template <class T>
bool all_finite(std::span<T> samples) {
  int others = 0;
  for (const T sample : samples) {
    others |= std::abs(sample) <= std::numeric_limits<T>::max() ? 0 : 1;
  }
  return others == 0;
}

}  // namespace

AudioReader::AudioReader(InputFile& file, const ReadOptions& options)
    : file_(file), options_(options) {
  double origin = 0;
  if (options.offset < 0) {
    file.make_seekable();
    origin = static_cast<double>(AudioReader(file, {.npy_rate = options.npy_rate}).skip_to_end());
  }
  source_ = open_source(file, options);
  block_ = first_block(file, *source_);
  format_ = {block_->rate, block_->channels, block_->type};
  rate_ = format_.rate;
  if (options.channel && (*options.channel < 0 || *options.channel >= format_.channels)) {
    throw file_.error("has no channel {}: it has {}, counted from 0", *options.channel,
                      format_.channels);
  }
  // As librosa rounds them.
  const double start = std::max(origin + std::trunc(options.offset * format_.rate), 0.0);
  end_ = start + std::trunc(options.duration.value_or(HUGE_VAL) * format_.rate);
  skip_to(start);
}

double AudioReader::likely_seconds() const {
  return std::max(
      std::min(source_->likely_seconds(), end_ / format_.rate) - position_ / format_.rate, 0.0);
}

template <class T>
bool AudioReader::read(std::vector<T>& samples) {
  if (std::same_as<T, float> && options_.before_rounding && format_.type >= SampleType::int32) {
    std::vector<double> precise;
    const bool has_more = read(precise);
    options_.before_rounding(precise);
    samples.insert(samples.end(), precise.begin(), precise.end());
    return has_more;
  }
  detail::Interruption::poll();
  const std::int64_t full = std::ssize(samples) + kChunkSamples;
  for (const double rate = rate_; block_ && rate_ == rate && std::ssize(samples) < full;) {
    const std::int64_t count =
        std::min(block_->missing > 0 ? std::min(block_->missing, kChunkSamples) : block_->count,
                 samples_until(end_));
    take(count, samples);
    advance(count);
    if (position_ < end_) {
      skip_to(position_);
    } else {
      block_.reset();
    }
  }
  return block_.has_value();
}

template bool AudioReader::read(std::vector<float>&);
template bool AudioReader::read(std::vector<double>&);

template <class T>
void AudioReader::take(std::int64_t count, std::vector<T>& samples) {
  if ((options_.all_channels || options_.channel) && block_->channels != format_.channels) {
    throw file_.error(
        "changes from {} to {} channels midway, so only their "
        "mean can be read",
        format_.channels, block_->channels);
  }
  samples.resize(samples.size() + count * channels());
  const std::span<T> added = std::span(samples).last(count * channels());
  if (block_->missing > 0) {
    first_hole_ = first_hole_.value_or(position_ / format_.rate);
    silent_seconds_ += static_cast<double>(count) / rate_;
    return;
  }
  if (options_.all_channels) {
    interleave_channels(*block_, added);
  } else {
    mix_channels(*block_, options_.channel.value_or(0), options_.channel ? 1 : block_->channels,
                 added);
  }
  if (block_->type == SampleType::float32 || block_->type == SampleType::float64) {
    all_finite_ = all_finite_ && all_finite(added);
  }
}

void AudioReader::advance(std::int64_t count) {
  const std::int64_t silent = std::min(count, block_->missing);
  block_->missing -= silent;
  block_->first += count - silent;
  block_->count -= count - silent;
  position_ += static_cast<double>(count) * (format_.rate / rate_);
}

void AudioReader::skip_to(double position) {
  while (block_) {
    rate_ = block_->rate;
    if (rate_ <= 0) {
      throw file_.error("its sample rate is {} Hz, but must be positive", rate_);
    }
    advance(std::min(samples_until(position), block_->missing + block_->count));
    if (block_->missing + block_->count > 0) {
      return;
    }
    detail::Interruption::poll_rarely();
    block_ = source_->next(samples_until(position));
  }
}

std::int64_t AudioReader::skip_to_end() {
  skip_to(HUGE_VAL);
  return std::llround(position_);
}

std::int64_t AudioReader::samples_until(double position) const {
  const double count = std::ceil((position - position_) * (rate_ / format_.rate));
  return static_cast<std::int64_t>(std::clamp<double>(count, 0, kAllSamples));
}

std::vector<std::string> AudioReader::warnings() const {
  std::vector<std::string> result;
  if (first_hole_) {
    result.push_back(
        fmt::format("{}: {:.3f} s of missing or damaged audio became silence, first at {:.3f} s",
                    file_.name(), silent_seconds_, *first_hole_));
  }
  if (!source_->warning().empty()) {
    result.push_back(file_.name() + ": " + source_->warning());
  }
  if (!all_finite_) {
    result.push_back(file_.name() + ": some samples are NaN or infinite");
  }
  return result;
}

}  // namespace hopsize::io
