#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/arrays.hpp"
#include "cpu/schedule.hpp"
#include "engine/job.hpp"

namespace hopsize::cpu {

/// One thread's way to samples that are computed. It lives in scratch memory.
template <class T>
class SampleReader {
 public:
  /// Fastest if each range starts near the end of the last.
  virtual void copy(std::int64_t clip, Range wanted, T* to) = 0;

 protected:
  ~SampleReader() = default;
};

/// The job's own samples, and zeros where it has none.
template <class T>
void copy_stored(const Simd<T>& simd, const detail::Job& job, std::int64_t clip,
                 const Range& wanted, T* to) {
  const Range stored = wanted.within({job.origin, job.extent(clip).stored});
  std::fill(to, to + (stored.begin - wanted.begin), 0);
  if (stored.size() > 0) {
    simd.read(element(job.input, clip, stored.begin, 0), job.input.type, job.input.strides[1],
              stored.size(), to + (stored.begin - wanted.begin));
  }
  std::fill(to + (stored.end - wanted.begin), to + wanted.size(), 0);
}

/// What frames are cut from: a job's input, or that resampled or dithered.
template <class T>
struct Samples {
  const detail::Job& job;
  const detail::Plan* plan = nullptr;
  SampleReader<T>* resampled = nullptr;

  [[nodiscard]] detail::Extent extent(std::int64_t clip) const {
    return resampled == nullptr ? job.extent(clip)
                                : job.extent_into(*plan, plan->framing_pass(), clip);
  }

  void copy(const Simd<T>& simd, std::int64_t clip, const Range& wanted, T* to) const {
    if (resampled == nullptr) {
      copy_stored(simd, job, clip, wanted, to);
      return;
    }
    const Range stored = wanted.within({0, extent(clip).stored});
    std::fill(to, to + (stored.begin - wanted.begin), 0);
    resampled->copy(clip, stored, to + (stored.begin - wanted.begin));
    std::fill(to + (stored.end - wanted.begin), to + wanted.size(), 0);
  }
};

}  // namespace hopsize::cpu
