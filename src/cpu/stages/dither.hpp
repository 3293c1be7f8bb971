#pragma once

#include <cstdint>

#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

template <class T>
class DitherReader final : public SampleReader<T> {
 public:
  /// Without an `earlier` reader, the samples are the job's.
  DitherReader(const Simd<T>& simd, const stage::Dither& dither, const Job& job,
               SampleReader<T>* earlier)
      : simd_(simd), dither_(dither), job_(job), earlier_(earlier) {}

  void copy(std::int64_t clip, Range wanted, T* to) override {
    if (earlier_ != nullptr) {
      earlier_->copy(clip, wanted, to);
    } else {
      copy_stored(simd_, job_, clip, wanted, to);
    }
    const auto first = static_cast<std::uint32_t>(wanted.begin);
    const auto seed = static_cast<std::uint32_t>(job_.seed.value_or(dither_.seed));
    const auto step = static_cast<T>(dither_.step);
    for (int index = 0, count = static_cast<int>(wanted.size()); index < count; ++index) {
      const int sum = static_cast<int>(stage::Dither::byte_sum(first + index, seed));
      to[index] += step * static_cast<T>(sum - stage::Dither::kMiddle);
    }
  }

 private:
  const Simd<T>& simd_;
  const stage::Dither& dither_;
  const Job& job_;
  SampleReader<T>* earlier_;
};

template <class T>
void add(Pipeline<T>& pipeline, const stage::Dither& dither, const Values& /*input*/) {
  pipeline.open_samples = [&simd = pipeline.simd, &dither, earlier = pipeline.open_samples](
                              const Job& job, Scratch& scratch) -> SampleReader<T>& {
    SampleReader<T>* source = earlier ? &earlier(job, scratch) : nullptr;
    return scratch.make<DitherReader<T>>(simd, dither, job, source);
  };
}

}  // namespace hopsize::cpu
