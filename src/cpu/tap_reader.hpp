#pragma once

// Resampling one result at a time, for long periods and very long filters.

#include <algorithm>
#include <vector>

#include "cpu/samples.hpp"
#include "plan/stages/resample.hpp"

namespace hopsize::cpu {

template <class T>
struct TapTables {
  TapTables(const Simd<T>& simd, const detail::Reach& reach, const stage::Resample::Table& table)
      : reach(reach), rows(table.rows) {
    taps = {.count = static_cast<int>(reach.span), .terms = table.terms};
    // Whole vectors.
    const std::int64_t stride = detail::round_up(reach.span, simd.lanes);
    weights.resize(rows * table.terms * stride);
    for (std::int64_t line = 0; line < rows * table.terms; ++line) {
      std::copy_n(table.weights.begin() + line * reach.span, reach.span,
                  weights.begin() + line * stride);
    }
  }

  detail::Reach reach;
  int rows = 0;
  Taps<T> taps;
  std::vector<T> weights;
};

template <class T>
class TapReader final : public SampleReader<T> {
 public:
  TapReader(const Simd<T>& simd, const TapTables<T>& tables, const Job& job, Scratch& scratch)
      : simd_(simd),
        tables_(tables),
        job_(job),
        at_once_(
            std::clamp<std::int64_t>(kInputAtOnce * tables.reach.per / tables.reach.hop, 64, 1024)),
        places_(scratch.take<TapPlace<T>>(at_once_)),
        samples_(scratch.take<T>(tables.reach.most_items(at_once_) + kMaxLanes)) {}

  void copy(std::int64_t clip, Range wanted, T* to) override {
    const detail::Reach& reach = tables_.reach;
    Taps<T> taps = tables_.taps;
    taps.weights = tables_.weights.data();
    for (; wanted.size() > 0; wanted.begin += at_once_, to += at_once_) {
      detail::Interruption::poll_rarely();
      const Range results = wanted.within({wanted.begin, wanted.begin + at_once_});
      copy_stored(simd_, job_, clip, reach.needs(results), samples_);
      int row = static_cast<int>(results.begin % reach.per);
      std::int64_t phase = row * reach.hop % reach.per;
      const std::int64_t whole = reach.hop / reach.per;
      const std::int64_t part = reach.hop % reach.per;
      for (int index = 0, start = 0; index < results.size(); ++index) {
        places_[index] = {start, row, 0};
        if (taps.terms > 1) {
          const double fine =
              static_cast<double>(phase * tables_.rows) / static_cast<double>(reach.per);
          places_[index] = {start, static_cast<int>(fine),
                            static_cast<T>(fine - std::floor(fine) - 0.5)};
        }
        const bool carries = phase + part >= reach.per;
        start += whole + (carries ? 1 : 0);
        phase += part - (carries ? reach.per : 0);
        row = row + 1 == reach.per ? 0 : row + 1;
      }
      simd_.convolve(samples_, taps, places_, static_cast<int>(results.size()), to);
    }
  }

 private:
  static constexpr std::int64_t kInputAtOnce = 4096;

  const Simd<T>& simd_;
  const TapTables<T>& tables_;
  const Job& job_;
  std::int64_t at_once_;
  TapPlace<T>* places_;
  T* samples_;
};

}  // namespace hopsize::cpu
