#pragma once

// Each task sums a patch of channels and positions in the cache, so that main memory sees long
// runs on both sides of the transposition.

#include <algorithm>

#include "base/views.hpp"
#include "cpu/cells.hpp"

namespace hopsize::cpu {

using detail::ceil_div;
using detail::floor_div;

/// The scalars that a patch reads from each row, and writes to each channel.
constexpr int kPatchWidth = 1024;
constexpr int kPatchLength = 1024;
constexpr int kMostPatchChannels = 128;
constexpr int kMostPatchSteps = 512;
/// A result this large would not stay in the cache for its user.
constexpr std::int64_t kStreamedBytes = 16 << 20;
/// Past these a patch's rows would not fit in the cache, and are summed tap by tap.
constexpr int kLargestRowKernel = 2048;
constexpr int kMostRowOverlap = 64;

template <class T>
class PatchSummer {
 public:
  PatchSummer(const Simd<T>& simd, const stage::Col2Im& plan, const Job& job)
      : simd_(simd),
        columns_(job.input),
        out_(detail::swap_axes(*job.out, 1, 2)),
        padding_(plan.padding_left),
        steps_(job.extent(0).length),
        first_(job.first),
        taps_(plan.kernel_size),
        stride_(plan.stride),
        dilation_(plan.dilation),
        sums_rows_(dilation_ == 1 && std::max(taps_, stride_) <= kLargestRowKernel &&
                   taps_ <= kMostRowOverlap * stride_) {}

  void run(int most_threads) const {
    const auto [batch, channels, length] = out_.shape;
    const std::int64_t width =
        std::clamp<std::int64_t>(kPatchWidth / std::max(taps_, stride_), 1, kMostPatchChannels);
    const std::int64_t steps =
        std::clamp<std::int64_t>(kPatchLength / stride_, 16, kMostPatchSteps);
    const std::int64_t span = sums_rows_ ? steps * stride_ : 4 * kPatchLength;
    const std::int64_t across = ceil_div(channels, width);
    const std::int64_t along = ceil_div(length, span);
    const int threads =
        thread_count(element_count(columns_.shape) + element_count(out_.shape), most_threads);
    parallel_for(batch * along * across, threads, [&](std::int64_t task) {
      const std::int64_t channel = task % across * width;
      const std::int64_t first = task / across % along * span;
      const Patch patch{
          task / (across * along),
          {channel, std::min(out_.shape[1], channel + width)},
          {first + first_ + padding_, std::min(out_.shape[2], first + span) + first_ + padding_}};
      sums_rows_ ? sum_rows(patch) : sum_tap_by_tap(patch);
    });
  }

 private:
  struct Patch {
    std::int64_t item;
    Range channels;
    Range positions;
  };

  void read(const Patch& patch, std::int64_t step, std::int64_t first, std::int64_t count,
            T* to) const {
    simd_.read(element(columns_, patch.item, step, first), columns_.type, columns_.strides[2],
               count, to);
  }

  void write(const Patch& patch, const T* sums, std::ptrdiff_t pitch) const {
    const View& out = out_;
    const Block block{patch.channels.size(), patch.positions.size(), pitch, out.strides[1]};
    T* corner = element<T>(out, patch.item, patch.channels.begin, patch.positions.begin - padding_);
    if (holds<T>(out.type) && element_count(out.shape) * size_of(out.type) >= kStreamedBytes) {
      simd_.stream(sums, block, corner);
    } else {
      simd_.write(sums, block, out.type, corner);
    }
  }

  /// Whether these steps can be summed where they lie. Loads reach a vector or a stride past a
  /// row's end, and the next row must cover that.
  [[nodiscard]] bool are_plain(const Range& steps) const {
    const ConstView& columns = columns_;
    return holds<T>(columns.type) && columns.strides[2] == 1 &&
           columns.strides[1] >= std::max<std::int64_t>(kMaxLanes, stride_) && stride_ <= taps_ &&
           steps.begin >= 0 && steps.end < steps_;
  }

  const T* copy_rows(const Patch& patch, const Range& steps, Scratch& scratch) const {
    const std::int64_t width = patch.channels.size() * taps_;
    T* rows = scratch.take<T>(steps.size() * width + stride_ + kMaxLanes);
    for (std::int64_t step = steps.begin; step < steps.end; ++step) {
      T* row = rows + (step - steps.begin) * width;
      if (step >= 0 && step < steps_) {
        read(patch, step, patch.channels.begin * taps_, width, row);
      } else {
        std::fill_n(row, width, 0);
      }
    }
    return rows;
  }

  void sum_rows(const Patch& patch) const {
    const Range steps{floor_div(patch.positions.begin, stride_),
                      ceil_div(patch.positions.end, stride_)};
    const std::int64_t earlier = (taps_ - 1) / stride_;
    const Range needed{steps.begin - earlier, steps.end};
    const std::int64_t channels = patch.channels.size();
    Scratch scratch;
    const bool plain = are_plain(needed);
    const T* rows =
        plain ? element<T>(columns_, patch.item, needed.begin, patch.channels.begin * taps_)
              : copy_rows(patch, needed, scratch);
    const std::ptrdiff_t row_stride = plain ? columns_.strides[1] : channels * taps_;
    // An odd count of cache lines, so that the channels do not share a cache set.
    const std::int64_t pitch = ((ceil_div(steps.size() * stride_, kMaxLanes) + 1) | 1) * kMaxLanes;
    T* sums = scratch.take<T>(channels * pitch);
    simd_.overlap_rows(rows + earlier * row_stride, {channels, taps_, taps_, pitch}, row_stride,
                       static_cast<int>(steps.size()), static_cast<int>(stride_), sums);
    write(patch, sums + (patch.positions.begin - steps.begin * stride_), pitch);
  }

  void sum_tap_by_tap(const Patch& patch) const {
    const Range& positions = patch.positions;
    const Range steps =
        Range{0, steps_}.within({ceil_div(positions.begin - (taps_ - 1) * dilation_, stride_),
                                 ceil_div(positions.end, stride_)});
    const std::int64_t channels = patch.channels.size();
    const std::int64_t pitch = positions.size() + kMaxLanes;
    Scratch scratch;
    T* sums = scratch.take<T>(channels * pitch);
    T* row = scratch.take<T>((channels - 1) * taps_ + std::min(taps_, positions.size()));
    std::fill_n(sums, channels * pitch, 0);
    for (std::int64_t step = steps.begin; step < steps.end; ++step) {
      const std::int64_t origin = step * stride_ - positions.begin;
      const Range taps = Range{0, taps_}.within(
          {ceil_div(-origin, dilation_), ceil_div(positions.size() - origin, dilation_)});
      read(patch, step, patch.channels.begin * taps_ + taps.begin,
           (channels - 1) * taps_ + taps.size(), row);
      for (std::int64_t channel = 0; channel < channels; ++channel) {
        for (std::int64_t tap = taps.begin; tap < taps.end; ++tap) {
          sums[channel * pitch + origin + tap * dilation_] +=
              row[channel * taps_ + tap - taps.begin];
        }
      }
    }
    write(patch, sums, pitch);
  }

  const Simd<T>& simd_;
  const ConstView& columns_;
  /// {batch, channels, samples}.
  View out_;
  std::int64_t padding_;
  std::int64_t steps_;
  std::int64_t first_;
  std::int64_t taps_;
  std::int64_t stride_;
  std::int64_t dilation_;
  bool sums_rows_;
};

template <class T>
void add(Pipeline<T>& pipeline, const stage::Col2Im& layer, const Values& /*input*/) {
  pipeline.run_job = [&](const Job& job) {
    PatchSummer<T>(pipeline.simd, layer, job).run(job.how.threads);
  };
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::Im2Col& layer, const Values& input) {
  add_by_clip(pipeline, [&layer, input](Cells<const T> samples, auto, Cells<T> columns) {
    for (std::int64_t step = 0; step < columns.items(); ++step) {
      const std::int64_t start = step * layer.stride - layer.padding_left;
      for (int channel = 0, value = 0; channel < input.count; ++channel) {
        for (int tap = 0; tap < layer.kernel_size; ++tap) {
          const std::int64_t sample = start + tap * layer.dilation;
          const bool exists = sample >= 0 && sample < samples.items();
          columns(step, value++) = exists ? samples(sample, channel) : 0;
        }
      }
    }
  });
}

}  // namespace hopsize::cpu
