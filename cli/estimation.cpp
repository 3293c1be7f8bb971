#include "estimation.hpp"

#include "base/types.hpp"
#include "plan/plans.hpp"

namespace hopsize::cli {

Estimation::Estimation(EstimatorOptions options, const Device& device, Job& job, Signal& signal,
                       std::optional<std::pair<int, int>> pair)
    : how_(job.how), clips_(options.iq || pair ? 1 : signal.channels()) {
  const std::int64_t channels = signal.channels();
  const int sample_bytes = size_of(signal.type());
  signals_ = {nullptr, signal.type(), {1, channels, 0}, {0, 1, channels}};
  if (options.iq) {
    if (channels != 2) {
      throw job.input.error("has {} channels, but --iq needs two, I and Q", channels);
    }
    signals_ = {nullptr, detail::complex_type(signal.type()), {1, 1, 0}, {0, 0, 1}};
  } else if (pair) {
    if (std::max(pair->first, pair->second) >= channels) {
      throw job.input.error("has {} channel{}, but --pair is {},{}", channels,
                            channels == 1 ? "" : "s", pair->first, pair->second);
    }
    signals_.shape[1] = 2;
    signals_.strides[1] = pair->second - pair->first;
    signals_.byte_offset = std::int64_t{pair->first} * sample_bytes;
  }
  options.segments.fs = signal.rate();
  frequencies_ = detail::estimator_frequencies(options);
  const StreamOptions chunks = {signals_.shape[1], signals_.type};
  if (options.average == Average::median) {
    median_.emplace(options, device);
  } else if (options.iq || pair) {
    mean_.emplace(options, device, chunks);
  } else {
    plain_.emplace(options.segments, device, chunks);
  }

  const std::int64_t step = (1 << 20) / channels;
  for (ConstView chunk = signal.next(step); chunk.shape[2] > 0; chunk = signal.next(step)) {
    if (plain_) {
      plain_->push(chunk, how_);
    } else if (mean_) {
      mean_->push(signals_in(chunk.data, chunk.shape[2]), how_);
    } else {
      const auto* first = static_cast<const std::byte*>(chunk.data);
      samples_.insert(samples_.end(), first, first + element_count(chunk.shape) * sample_bytes);
    }
  }
  length_ = signal.position();
  if (length_ < options.segments.nperseg) {
    throw job.input.error("has {} samples, but --nperseg is {}", length_, options.segments.nperseg);
  }
}

ConstView Estimation::signals_in(const void* samples, std::int64_t count) const {
  ConstView signals = signals_;
  signals.data = samples;
  signals.shape[2] = count;
  return signals;
}

void Estimation::values(const View& out) {
  if (plain_) {
    plain_->psd(out);
  } else if (mean_) {
    mean_->estimate(out);
  } else if (median_) {
    median_->run(signals_in(samples_.data(), length_), out, how_);
  }
}

void Estimation::peaks(const Peaks& out, const PeakOptions& options) {
  if (plain_) {
    plain_->peaks(out, options);
  } else if (mean_) {
    mean_->peaks(out, options);
  } else if (median_) {
    median_->run_peaks(signals_in(samples_.data(), length_), out, options, how_);
  }
}

}  // namespace hopsize::cli
