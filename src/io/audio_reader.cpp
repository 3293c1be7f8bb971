#include "io/audio_reader.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <tuple>

#include "base/file.hpp"
#include "io/decoder.hpp"
#include "io/mixdown.hpp"
#include "io/npy.hpp"
#include "io/npy_signal.hpp"
#include "io/ogg.hpp"
#include "io/resampler.hpp"
#include "io/sound_file.hpp"

namespace hopsize::io {
namespace {

constexpr int kMinSampleRate = 100;
constexpr int kMaxSampleRate = 10'000'000;
constexpr int kMaxUpsampling = 1000;
constexpr std::int64_t kChunkSamples = 1 << 14;

std::unique_ptr<SampleSource> open_source(InputFile& file, const ReadOptions& options) {
  if (file.peek(0, 1).empty()) {
    throw FileError(file.name(), "is empty");
  }
  if (is_npy(file)) {
    if (!options.npy_rate) {
      throw FileError(file.name(), "a .npy signal does not state its sample rate; give it as --sr");
    }
    return open_npy_signal(file, *options.npy_rate, options.npy_at_face_value);
  }
  std::unique_ptr<SampleSource> source = open_ogg(file);
  source = source ? std::move(source) : open_sound_file(file);
  return source ? std::move(source) : open_decoder(file);
}

SampleBlock first_block(const std::string& name, SampleSource& source) {
  while (const std::optional<SampleBlock> block = source.next()) {
    if (block->missing + block->count > 0) {
      return *block;
    }
  }
  throw FileError(name, "holds no samples");
}

template <class T>
bool all_finite(std::span<T> samples) {
  int others = 0;
  for (const T sample : samples) {
    others |= std::abs(sample) <= std::numeric_limits<T>::max() ? 0 : 1;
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
        source_(open_source(file, options)),
        block_(first_block(name_, *source_)),
        sample_type_(block_->type),
        file_channels_(block_->channels),
        sample_rate_(options.sample_rate.value_or(block_->rate)) {
    if (options.channel && (*options.channel < 0 || *options.channel >= file_channels_)) {
      throw FileError(name_, fmt::format("has no channel {}: it has {}, counted from 0",
                                         *options.channel, file_channels_));
    }
    require_reachable(block_->rate);
  }

  [[nodiscard]] double sample_rate() const { return sample_rate_; }
  [[nodiscard]] int channels() const { return options_.all_channels ? file_channels_ : 1; }
  [[nodiscard]] SampleType sample_type() const { return sample_type_; }

  template <class T>
  bool read(std::vector<T>& samples) {
    auto& outputs = std::get<std::vector<Channel<T>>>(channels_);
    outputs.resize(channels());
    // A single channel needs no interleaving, so it is made where it is wanted.
    const auto target = [&](Channel<T>& channel) -> std::vector<T>& {
      return outputs.size() == 1 ? samples : channel.ready;
    };
    const std::size_t start = samples.size();
    for (std::int64_t taken = 0; block_ && taken < kChunkSamples;) {
      require_same_channels();
      const double rate = block_->rate;
      const std::int64_t silent = std::min(block_->missing, kChunkSamples);
      for (int index = 0; index < channels(); ++index) {
        take(index, silent, outputs[index], target(outputs[index]));
      }
      taken += (silent > 0 ? silent : block_->count) * channels();
      advance(silent);
      // Joined MP3 and Ogg streams can change their rate midway.
      if (!block_ || block_->rate != rate) {
        for (Channel<T>& channel : outputs) {
          if (channel.resampler) {
            channel.resampler->finish(target(channel));
            channel.resampler.reset();
          }
        }
        require_reachable(block_ ? block_->rate : sample_rate_);
      }
    }
    interleave(outputs, samples);
    all_finite_ = all_finite_ && all_finite(std::span(samples).subspan(start));
    return block_.has_value();
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> result;
    if (first_hole_) {
      result.push_back(
          fmt::format("{}: {:.3f} s of missing or damaged audio became silence, first at {:.3f} s",
                      name_, silent_seconds_, *first_hole_));
    }
    if (!source_->warning().empty()) {
      result.push_back(name_ + ": " + source_->warning());
    }
    if (!all_finite_) {
      result.push_back(name_ + ": some samples are NaN or infinite");
    }
    return result;
  }

 private:
  template <class T>
  struct Channel {
    std::optional<Resampler<T>> resampler;
    std::vector<T> unresampled;
    std::vector<T> ready;
  };

  [[nodiscard]] bool mixes() const { return !options_.all_channels && !options_.channel; }

  void require_same_channels() const {
    if (!mixes() && block_->channels != file_channels_) {
      throw FileError(name_, fmt::format("changes from {} to {} channels midway, so only their "
                                         "mean can be read",
                                         file_channels_, block_->channels));
    }
  }

  /// Takes that much silence, or else the block's samples.
  template <class T>
  void take(int index, std::int64_t silent, Channel<T>& channel, std::vector<T>& target) {
    if (block_->rate != sample_rate_ && !channel.resampler) {
      channel.resampler.emplace(static_cast<int>(block_->rate), static_cast<int>(sample_rate_));
    }
    std::vector<T>& taken = channel.resampler ? channel.unresampled : target;
    if (silent > 0) {
      taken.resize(taken.size() + silent);
    } else if (block_->count > 0) {
      append_mean_of_channels(*block_, options_.channel.value_or(index),
                              mixes() ? block_->channels : 1, taken);
    }
    if (channel.resampler) {
      channel.resampler->push(taken, target);
      taken.clear();
    }
  }

  void advance(std::int64_t silent) {
    if (silent == 0) {
      seconds_ += static_cast<double>(block_->count) / block_->rate;
      block_ = source_->next();
      return;
    }
    first_hole_ = first_hole_.value_or(seconds_);
    silent_seconds_ += static_cast<double>(silent) / block_->rate;
    block_->missing -= silent;
  }

  void require_reachable(double rate) const {
    const bool resamples = rate != sample_rate_;
    if (rate <= 0 || (resamples && (!can_resample(rate) || !can_resample(sample_rate_) ||
                                    sample_rate_ > kMaxUpsampling * rate))) {
      throw FileError(
          name_, fmt::format("its sample rate is {} Hz and cannot become {} Hz: both must be whole "
                             "numbers from {} to {} Hz, the second at most {} times the first",
                             rate, sample_rate_, kMinSampleRate, kMaxSampleRate, kMaxUpsampling));
    }
  }

  template <class T>
  static void interleave(std::vector<Channel<T>>& outputs, std::vector<T>& samples) {
    const std::size_t count = outputs.front().ready.size();
    std::size_t first = samples.size();
    samples.resize(first + count * outputs.size());
    for (Channel<T>& channel : outputs) {
      for (std::size_t i = 0; i < count; ++i) {
        samples[first + i * outputs.size()] = channel.ready[i];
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
  SampleType sample_type_;
  int file_channels_;
  double sample_rate_;
  std::tuple<std::vector<Channel<float>>, std::vector<Channel<double>>> channels_;
  /// Of sound, and of holes, so far.
  double seconds_ = 0;
  double silent_seconds_ = 0;
  std::optional<double> first_hole_;
  bool all_finite_ = true;
};

AudioReader::AudioReader(InputFile& file, const ReadOptions& options)
    : state_(std::make_unique<State>(file, options)) {}

AudioReader::~AudioReader() = default;

double AudioReader::sample_rate() const { return state_->sample_rate(); }

int AudioReader::channels() const { return state_->channels(); }

SampleType AudioReader::sample_type() const { return state_->sample_type(); }

template <class T>
bool AudioReader::read(std::vector<T>& samples) {
  return state_->read(samples);
}

template bool AudioReader::read(std::vector<float>&);
template bool AudioReader::read(std::vector<double>&);

std::vector<std::string> AudioReader::warnings() const { return state_->warnings(); }

}  // namespace hopsize::io
