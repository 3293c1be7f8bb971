#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "api/prepared.hpp"
#include "hopsize/music.hpp"
#include "plan/music_plans.hpp"

namespace hopsize {
namespace {

using stage::CountPitches;

/// A call's peaks, on its device. If they would not fit, each count finds them again, part by part.
class PeakCounter {
 public:
  using Counts = std::array<std::int64_t, CountPitches::kBuckets>;

  PeakCounter(const detail::Prepared& finder, const detail::Prepared& counter,
              const ConstView& input, const RunOptions& how)
      : finder_(finder),
        counter_(counter),
        input_(input),
        how_(how),
        frames_(finder.plan.results(input.shape[1])),
        part_(part_shape()),
        peaks_(finder.device, detail::complex_type(input.type), part_) {}

  Counts count(const stage::Tally& tally) {
    Counts counts = {};
    const std::int64_t clips = input_.shape[0];
    for (std::int64_t clip = 0; clip < clips; clip += part_[0]) {
      for (std::int64_t first = 0; first < frames_; first += part_[1]) {
        View peaks = peaks_.view();
        peaks.shape = {std::min(part_[0], clips - clip), std::min(part_[1], frames_ - first),
                       part_[2]};
        peaks.strides = dense_strides(peaks.shape);
        if (!holds_all_) {
          find(peaks, clip, first);
        }
        add_counts(peaks, tally, counts);
      }
    }
    holds_all_ = part_[0] == clips && part_[1] == frames_;
    return counts;
  }

 private:
  [[nodiscard]] Shape part_shape() const {
    // 96 MiB, which is 27 minutes with the usual options.
    constexpr std::int64_t kMostSlots = 12 << 20;
    const int slots = finder_.plan.output().count;
    const std::int64_t frames = std::clamp<std::int64_t>(frames_, 1, kMostSlots / slots);
    return {std::min(input_.shape[0], kMostSlots / slots / frames), frames, slots};
  }

  void find(const View& peaks, std::int64_t clip, std::int64_t first) const {
    const detail::Extent extent = finder_.plan.extent_of(input_.shape[1], {});
    finder_.run({.input = detail::part_of(input_, {clip, 0, 0},
                                          {peaks.shape[0], input_.shape[1], input_.shape[2]}),
                 .out = peaks,
                 .extents = {&extent, 1},
                 .first = first,
                 .how = how_});
  }

  void add_counts(View peaks, const stage::Tally& tally, Counts& counts) {
    peaks.shape = {1, element_count(peaks.shape), 1};
    peaks.strides = dense_strides(peaks.shape);
    const Shape shape = {1, counter_.plan.results(peaks.shape[1]), CountPitches::kBuckets};
    blocks_.resize(element_count(shape));
    counter_.run({.input = peaks, .out = view(blocks_, shape), .tally = tally, .how = how_});
    for (std::size_t cell = 0; cell < blocks_.size(); ++cell) {
      counts[cell % counts.size()] += static_cast<std::int64_t>(blocks_[cell]);
    }
  }

  const detail::Prepared& finder_;
  const detail::Prepared& counter_;
  ConstView input_;
  RunOptions how_;
  std::int64_t frames_;
  Shape part_;
  Buffer peaks_;
  bool holds_all_ = false;
  std::vector<float> blocks_;
};

/// A key that the peaks from the median up reach, and no others; found a few bits at a time.
std::optional<int> median_key(PeakCounter& peaks) {
  stage::Tally tally = {.shift = 31 - CountPitches::kBucketBits};
  PeakCounter::Counts counts = peaks.count(tally);
  const std::int64_t all = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  if (all == 0) {
    return {};
  }
  for (std::int64_t below = all / 2;; counts = peaks.count(tally)) {
    int bucket = 0;
    while (bucket + 1 < CountPitches::kBuckets && below >= counts[bucket]) {
      below -= counts[bucket++];
    }
    tally.least_key += bucket << tally.shift;
    if (below == 0 || tally.shift == 0) {
      return tally.least_key;
    }
    tally.shift = std::max(tally.shift - CountPitches::kBucketBits, 0);
  }
}

detail::Plan from_spectra(const detail::Plan& whole, bool is_complex) {
  return {{.count = whole.input_of(1).count, .name = "bins", .is_complex = is_complex},
          {stage::Magnitude{}, whole.stages().back()}};
}

}  // namespace

struct TuningEstimator::State {
  State(const TuningOptions& options, const Device& device)
      : of_samples(detail::make_plan(options), device),
        of_real(from_spectra(of_samples.plan, false), device),
        of_complex(from_spectra(of_samples.plan, true), device),
        counter({{.is_complex = true}, {CountPitches{}}}, device) {}

  [[nodiscard]] std::optional<double> estimate(const detail::Prepared& finder,
                                               const ConstView& input,
                                               const RunOptions& how) const {
    detail::check(how);
    PeakCounter peaks(finder, counter, input, how);
    const std::optional<int> median =
        element_count(input.shape) > 0 ? median_key(peaks) : std::nullopt;
    if (!median) {
      return {};
    }
    const int cells = finder.plan.find<stage::Pitches>()->cells;
    std::vector<std::int64_t> counts;
    for (int first = 0; first < cells; first += CountPitches::kBuckets) {
      const PeakCounter::Counts some = peaks.count({.least_key = *median, .first_cell = first});
      counts.insert(counts.end(), some.begin(), some.end());
    }
    return static_cast<double>(std::ranges::max_element(counts) - counts.begin()) / cells - 0.5;
  }

  detail::Prepared of_samples;
  detail::Prepared of_real;
  detail::Prepared of_complex;
  detail::Prepared counter;
};

TuningEstimator::TuningEstimator(const TuningOptions& options, const Device& device)
    : state_(std::make_shared<State>(options, device)) {}

std::optional<double> TuningEstimator::run(const ConstView& signal, const RunOptions& how) const {
  return state_->estimate(state_->of_samples, state_->of_samples.arrays.signal(signal), how);
}

std::optional<double> TuningEstimator::run_spectra(const ConstView& spectra,
                                                   const RunOptions& how) const {
  const bool is_complex = detail::is_complex(spectra.type);
  const detail::Prepared& finder = is_complex ? state_->of_complex : state_->of_real;
  detail::require_type("spectra", spectra.type,
                       is_complex ? detail::kComplexTypes : detail::kFloatTypes);
  detail::require_shape("spectra", spectra.shape,
                        {spectra.shape[0], spectra.shape[1], finder.plan.input().count});
  return state_->estimate(finder, finder.arrays.input("spectra", spectra), how);
}

}  // namespace hopsize
