#include "io/pictures/columns.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/arithmetic.hpp"
#include "base/views.hpp"

namespace hopsize::io {

using std::int64_t;

Columns::Columns(int64_t channels, int64_t values, int pixels)
    : channels_(channels), values_(values) {
  // Twice as many as pixels are never fewer after a merge. Huge frames get what memory allows.
  constexpr int64_t kMostSums = 1 << 24;
  capacity_ = 2 * std::clamp<int64_t>(kMostSums / 2 / (channels * values), 16, pixels);
  sums_.reserve(capacity_ * channels * values);
}

void Columns::add(const ConstView& frames) {
  const int64_t width = channels_ * values_;
  for (int64_t frame = 0; frame < frames.shape[1]; ++frame, ++frames_) {
    if (frames_ == capacity_ * frames_in_column_) {
      merge_pairs();
    }
    sums_.resize((frames_ / frames_in_column_ + 1) * width);
    float* sums = &sums_[sums_.size() - width];
    for (int64_t channel = 0; channel < channels_; ++channel, sums += values_) {
      const auto* source = reinterpret_cast<const float*>(
          detail::host_address(detail::part_of(frames, {channel, frame, 0}, {})));
      if (frames.strides[2] == 1) {
        std::transform(sums, sums + values_, source, sums, std::plus());
        continue;
      }
      for (int64_t value = 0; value < values_; ++value) {
        sums[value] += source[value * frames.strides[2]];
      }
    }
  }
}

void Columns::merge_pairs() {
  const int64_t width = channels_ * values_;
  for (int64_t column = 0; column < capacity_ / 2; ++column) {
    const float* pair = &sums_[2 * column * width];
    std::transform(pair, pair + width, pair + width, &sums_[column * width], std::plus());
  }
  sums_.resize(capacity_ / 2 * width);
  frames_in_column_ *= 2;
}

void Columns::mean(int64_t channel, double first, double end, std::vector<float>& result) const {
  const auto size = static_cast<double>(frames_in_column_);
  const auto count = static_cast<double>(frames_);
  const double half = std::min(std::max(end - first, size), count) / 2;
  const double middle = std::clamp((first + end) / 2, half, count - half);
  result.assign(values_, 0);
  const int64_t columns = detail::ceil_div(frames_, frames_in_column_);
  for (auto column = static_cast<int64_t>((middle - half) / size); column < columns; ++column) {
    const double start = static_cast<double>(column) * size;
    const double stop = std::min(start + size, count);
    const double overlap = std::min(stop, middle + half) - std::max(start, middle - half);
    if (overlap <= 0) {
      break;
    }
    const auto weight = static_cast<float>(overlap / (stop - start) / (2 * half));
    const float* sums = &sums_[(column * channels_ + channel) * values_];
    for (int64_t value = 0; value < values_; ++value) {
      result[value] += weight * sums[value];
    }
  }
}

}  // namespace hopsize::io
