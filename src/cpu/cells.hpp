#pragma once

// For stages that work on whole arrays of T, value by value.

#include <algorithm>
#include <cstdint>

#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

/// One clip's own items of an array.
template <class T>
class Cells {
 public:
  template <class Pointer>
  Cells(const BasicView<Pointer>& array, std::int64_t clip, std::int64_t most_items)
      : first_(element<std::remove_const_t<T>>(array, clip, 0, 0)),
        item_stride_(array.strides[1]),
        value_stride_(array.strides[2]),
        items_(std::min(array.shape[1], most_items)),
        values_(array.shape[2]) {}

  [[nodiscard]] std::int64_t items() const { return items_; }

  T& operator()(std::int64_t item, std::int64_t value = 0) const {
    return first_[item * item_stride_ + value * value_stride_];
  }

  /// Calls visit(item, value) for each cell, in the order of memory.
  void for_each(const auto& visit) const {
    const bool items_fastest = item_stride_ == 1;
    for (std::int64_t outer = 0; outer < (items_fastest ? values_ : items_); ++outer) {
      detail::Interruption::poll_rarely();
      if (items_fastest) {
        for (std::int64_t item = 0; item < items_; ++item) {
          visit(item, outer);
        }
      } else {
        for (std::int64_t value = 0; value < values_; ++value) {
          visit(outer, value);
        }
      }
    }
  }

  void fill(const auto& value_at) const {
    for_each([&](std::int64_t item, std::int64_t value) {
      (*this)(item, value) = static_cast<T>(value_at(item, value));
    });
  }

 private:
  T* first_;
  std::int64_t item_stride_;
  std::int64_t value_stride_;
  std::int64_t items_;
  std::int64_t values_;
};

/// Makes the pipeline call compute(input, second, out) with each clip's Cells. `second` is the
/// input again if the job has none.
template <class T>
void add_by_clip(Pipeline<T>& pipeline, auto compute) {
  pipeline.run_job = [&simd = pipeline.simd, compute = std::move(compute)](const Job& job) {
    const int threads = thread_count(element_count(job.out->shape), job.how.threads);
    parallel_for(job.clips(), threads, [&](std::int64_t clip) {
      const detail::Extent extent = job.extent(clip);
      const Cells<T> out(*job.out, clip, extent.most_results);
      compute(Cells<const T>(job.input, clip, extent.stored),
              Cells<const T>(job.second.value_or(job.input), clip, extent.stored), out);
      Scratch scratch;
      TileWriter<T>(simd, *job.out, scratch).fill(clip, {out.items(), job.out->shape[1]}, 0);
    });
  };
}

}  // namespace hopsize::cpu
