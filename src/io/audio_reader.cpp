#include "io/audio_reader.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "io/decoder.hpp"
#include "io/file_error.hpp"
#include "io/mixdown.hpp"
#include "io/npy.hpp"
#include "io/resampler.hpp"
#include "io/stored_samples.hpp"

namespace hopsize::io {
namespace {

constexpr int kMinSampleRate = 100;
constexpr int kMaxSampleRate = 10'000'000;
constexpr int kMaxUpsampling = 1000;
constexpr std::size_t kChunkSamples = 1 << 14;

std::unique_ptr<SampleSource> open_source(InputFile& file, std::optional<double> npy_rate) {
  if (is_npy(file)) {
    if (!npy_rate) {
      throw FileError(file.name(), "a .npy signal does not state its sample rate; give it as --sr");
    }
    return open_npy_signal(file, *npy_rate);
  }
  const ContainerFacts facts = inspect_container(file);
  return facts.plain ? open_plain_wav(file, *facts.plain) : open_decoder(file, facts);
}

bool all_finite(std::span<const float> samples) {
  int others = 0;
  for (const float sample : samples) {
    others |= std::abs(sample) <= std::numeric_limits<float>::max() ? 0 : 1;
  }
  return others == 0;
}

bool can_resample(double rate) {
  return rate >= kMinSampleRate && rate <= kMaxSampleRate && rate == std::floor(rate);
}

}  // namespace

class AudioReader::State {
 public:
  State(InputFile& file, const ReadOptions& options)
      : name_(file.name()),
        options_(options),
        source_(open_source(file, options.npy_rate)),
        block_(source_->next()),
        file_channels_(block_.value().channels),
        sample_rate_(options.sample_rate.value_or(block_->rate)),
        channels_(options.all_channels ? file_channels_ : 1) {
    if (options.channel && (*options.channel < 0 || *options.channel >= file_channels_)) {
      throw FileError(name_, fmt::format("has no channel {}: it has {}, counted from 0",
                                         *options.channel, file_channels_));
    }
    follow_rate(block_->rate);
  }

  [[nodiscard]] double sample_rate() const { return sample_rate_; }
  [[nodiscard]] int channels() const { return static_cast<int>(channels_.size()); }

  bool read(std::vector<float>& samples) {
    // A single channel needs no interleaving, so it is made where it is wanted.
    const auto target = [&](Channel& channel) -> std::vector<float>& {
      return channels_.size() == 1 ? samples : channel.ready;
    };
    const std::size_t start = samples.size();
    for (std::size_t taken = 0; block_ && taken < kChunkSamples;) {
      require_same_channels();
      const double rate = block_->rate;
      for (int index = 0; index < channels(); ++index) {
        take(index, target(channels_[index]));
      }
      taken += block_->count * channels();
      block_ = source_->next();
      // Joined MP3 and Ogg streams can change their rate midway.
      if (!block_ || block_->rate != rate) {
        for (Channel& channel : channels_) {
          if (channel.resampler) {
            channel.resampler->finish(target(channel));
          }
        }
        follow_rate(block_ ? block_->rate : sample_rate_);
      }
    }
    interleave(samples);
    all_finite_ = all_finite_ && all_finite(std::span(samples).subspan(start));
    return block_.has_value();
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> result = source_->warnings();
    if (!all_finite_) {
      result.push_back(name_ + ": some samples are NaN or infinite");
    }
    return result;
  }

 private:
  struct Channel {
    std::optional<Resampler> resampler;
    std::vector<float> ready;
  };

  [[nodiscard]] bool mixes() const { return !options_.all_channels && !options_.channel; }

  void require_same_channels() const {
    if (!mixes() && block_->channels != file_channels_) {
      throw FileError(name_, fmt::format("changes from {} to {} channels midway, so only their "
                                         "mean can be read",
                                         file_channels_, block_->channels));
    }
  }

  void take(int index, std::vector<float>& target) {
    std::optional<Resampler>& resampler = channels_[index].resampler;
    append_mean_of_channels(*block_, options_.channel.value_or(index),
                            mixes() ? block_->channels : 1, resampler ? unresampled_ : target);
    if (resampler) {
      resampler->push(unresampled_, target);
      unresampled_.clear();
    }
  }

  void follow_rate(double rate) {
    const bool resamples = rate != sample_rate_;
    if (rate <= 0 || (resamples && (!can_resample(rate) || !can_resample(sample_rate_) ||
                                    sample_rate_ > kMaxUpsampling * rate))) {
      throw FileError(
          name_, fmt::format("its sample rate is {} Hz and cannot become {} Hz: both must be whole "
                             "numbers from {} to {} Hz, the second at most {} times the first",
                             rate, sample_rate_, kMinSampleRate, kMaxSampleRate, kMaxUpsampling));
    }
    for (Channel& channel : channels_) {
      channel.resampler.reset();
      if (resamples) {
        channel.resampler.emplace(static_cast<int>(rate), static_cast<int>(sample_rate_));
      }
    }
  }

  void interleave(std::vector<float>& samples) {
    const std::size_t count = channels_.front().ready.size();
    std::size_t first = samples.size();
    samples.resize(first + count * channels_.size());
    for (Channel& channel : channels_) {
      for (std::size_t i = 0; i < count; ++i) {
        samples[first + i * channels_.size()] = channel.ready[i];
      }
      channel.ready.clear();
      ++first;
    }
  }

  std::string name_;
  ReadOptions options_;
  std::unique_ptr<SampleSource> source_;
  /// The next one to take.
  std::optional<SampleBlock> block_;
  int file_channels_;
  double sample_rate_;
  std::vector<Channel> channels_;
  std::vector<float> unresampled_;
  bool all_finite_ = true;
};

AudioReader::AudioReader(InputFile& file, const ReadOptions& options)
    : state_(std::make_unique<State>(file, options)) {}

AudioReader::~AudioReader() = default;

double AudioReader::sample_rate() const { return state_->sample_rate(); }

int AudioReader::channels() const { return state_->channels(); }

bool AudioReader::read(std::vector<float>& samples) { return state_->read(samples); }

std::vector<std::string> AudioReader::warnings() const { return state_->warnings(); }

}  // namespace hopsize::io
