// Each task sums a patch of channels and positions in the cache, so that main memory sees long
// runs on both sides of the transposition.

#include <algorithm>

#include "cpu/arrays.hpp"
#include "cpu/operations.hpp"
#include "cpu/prefetcher.hpp"
#include "cpu/schedule.hpp"
#include "cpu/scratch.hpp"

namespace hopsize::cpu {
namespace {

using detail::ceil_div;
using detail::Col2ImJob;
using detail::Col2ImPlan;
using detail::floor_div;

/// The scalars that a patch reads from each row, and writes to each channel.
constexpr int kPatchWidth = 512;
constexpr int kPatchLength = 1024;
constexpr int kMostPatchSteps = 128;
/// Past these a patch's rows would not fit in the cache, and are not copied.
constexpr int kLargestCopiedKernel = 2048;
constexpr int kMostCopiedOverlap = 64;

template <class T>
class PatchSummer {
 public:
  PatchSummer(const Kernels<T>& kernels, const Col2ImPlan& plan, const Col2ImJob& job)
      : kernels_(kernels),
        job_(job),
        taps_(plan.kernel_size),
        stride_(plan.stride),
        dilation_(plan.dilation),
        copies_rows_(dilation_ == 1 && std::max(taps_, stride_) <= kLargestCopiedKernel &&
                     taps_ <= kMostCopiedOverlap * stride_) {}

  void run() const {
    const auto [batch, channels, length] = job_.out.shape;
    const std::int64_t width = ceil_div<std::int64_t>(kPatchWidth, taps_);
    const std::int64_t steps =
        std::clamp<std::int64_t>(kPatchLength / stride_, 16, kMostPatchSteps);
    const std::int64_t span = copies_rows_ ? steps * stride_ : 4 * kPatchLength;
    const std::int64_t across = ceil_div(channels, width);
    const std::int64_t along = ceil_div(length, span);
    const int threads = thread_count(
        element_count(job_.columns.shape) + element_count(job_.out.shape), job_.how.threads);
    parallel_for(batch * along * across, threads, [&](std::int64_t task) {
      const std::int64_t channel = task % across * width;
      const std::int64_t first = task / across % along * span;
      const Patch patch{task / (across * along),
                        {channel, std::min(job_.out.shape[1], channel + width)},
                        {first + job_.first_position,
                         std::min(job_.out.shape[2], first + span) + job_.first_position}};
      copies_rows_ ? sum_copied_rows(patch, threads == 1) : sum_tap_by_tap(patch);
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
    kernels_.read(element(job_.columns, patch.item, step, first), job_.columns.type,
                  job_.columns.strides[2], count, to);
  }

  void write(const Patch& patch, std::int64_t channel, const T* sums) const {
    kernels_.write(
        sums, {.count = patch.positions.size()}, job_.out.type,
        element(job_.out, patch.item, channel, patch.positions.begin - job_.first_position));
  }

  /// One channel's share of the rows of the patch that follows this one.
  void prefetch_next_rows(const Patch& patch, const Range& steps, std::int64_t channel) const {
    const bool wraps = patch.channels.end == job_.out.shape[1];
    const std::int64_t start = wraps ? steps.end : steps.begin;
    const Range taps = Range{0, job_.columns.shape[2]}.within(
        wraps ? Range{0, patch.channels.size() * taps_}
              : Range{patch.channels.end * taps_,
                      (patch.channels.end + patch.channels.size()) * taps_});
    const Range share =
        piece_of(steps.size(), channel - patch.channels.begin, patch.channels.size(), 1);
    const Range rows =
        Range{0, job_.columns.shape[1]}.within({start + share.begin, start + share.end});
    for (std::int64_t row = rows.begin; row < rows.end && job_.columns.strides[2] == 1; ++row) {
      prefetch(element(job_.columns, patch.item, row, taps.begin),
               taps.size() * size_of(job_.columns.type));
    }
  }

  /// Main memory would otherwise lie idle while the sums are made.
  void sum_copied_rows(const Patch& patch, bool takes_next_patch) const {
    const Range steps{floor_div(patch.positions.begin, stride_),
                      ceil_div(patch.positions.end, stride_)};
    const std::int64_t earlier = (taps_ - 1) / stride_;
    const std::int64_t width = patch.channels.size() * taps_;
    // An odd count of cache lines, so that a channel's taps do not share a cache set.
    const std::int64_t pitch = (ceil_div(width, kMaxLanes) | 1) * kMaxLanes;
    Scratch scratch;
    T* rows = scratch.take<T>((earlier + steps.size()) * pitch + stride_ + kMaxLanes);
    T* sums = scratch.take<T>(steps.size() * stride_ + kMaxLanes);
    rows += earlier * pitch;
    for (std::int64_t step = steps.begin - earlier; step < steps.end; ++step) {
      T* row = rows + (step - steps.begin) * pitch;
      if (step >= 0 && step < job_.columns.shape[1]) {
        read(patch, step, patch.channels.begin * taps_, width, row);
      } else {
        std::fill_n(row, width, 0);
      }
    }
    for (std::int64_t channel = patch.channels.begin; channel < patch.channels.end; ++channel) {
      if (channel + 2 < job_.out.shape[1]) {
        prefetch(
            element(job_.out, patch.item, channel + 2, patch.positions.begin - job_.first_position),
            patch.positions.size() * size_of(job_.out.type));
      }
      if (takes_next_patch) {
        prefetch_next_rows(patch, steps, channel);
      }
      kernels_.overlap_rows(rows + (channel - patch.channels.begin) * taps_, pitch,
                            static_cast<int>(steps.size()), static_cast<int>(taps_),
                            static_cast<int>(stride_), sums);
      write(patch, channel, sums + (patch.positions.begin - steps.begin * stride_));
    }
  }

  void sum_tap_by_tap(const Patch& patch) const {
    const Range& positions = patch.positions;
    const Range steps = Range{0, job_.columns.shape[1]}.within(
        {ceil_div(positions.begin - (taps_ - 1) * dilation_, stride_),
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
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      write(patch, patch.channels.begin + channel, sums + channel * pitch);
    }
  }

  const Kernels<T>& kernels_;
  const Col2ImJob& job_;
  std::int64_t taps_;
  std::int64_t stride_;
  std::int64_t dilation_;
  bool copies_rows_;
};

}  // namespace

template <class T>
detail::Runner<Col2ImJob> make_runner(const Kernels<T>& kernels, const Col2ImPlan& plan) {
  return [&kernels, &plan](const Col2ImJob& job) { PatchSummer<T>(kernels, plan, job).run(); };
}

template detail::Runner<Col2ImJob> make_runner(const Kernels<float>&, const Col2ImPlan&);
template detail::Runner<Col2ImJob> make_runner(const Kernels<double>&, const Col2ImPlan&);

}  // namespace hopsize::cpu
