#pragma once

// A batch of host arrays is cut into slices of whole clips, which several threads take through the
// device on streams of their own. One slice's transfers then overlap the others' and their kernels.

#include <algorithm>
#include <cstdint>

#include "base/parallel.hpp"
#include "gpu/run/call.hpp"

namespace hopsize::gpu {

void for_each_array(auto& job, const auto& visit) {
  visit(job.input);
  if (job.second) {
    visit(*job.second);
  }
  for (auto* out : {&job.out, &job.second_out}) {
    if (*out) {
      visit(**out);
    }
  }
  if (job.earlier) {
    visit(job.earlier->words);
  }
}

inline detail::Job slice_of(detail::Job job, std::int64_t first_clip, std::int64_t clips) {
  for_each_array(job, [&](auto& array) {
    array = part_of(array, {first_clip, 0, 0}, {clips, array.shape[1], array.shape[2]});
  });
  if (job.extents.size() > 1) {
    job.extents = job.extents.subspan(first_clip, clips);
  }
  return job;
}

void for_each_slice(const Context& context, const detail::Job& job, const auto& run) {
  constexpr std::int64_t kSliceBytes = 2 << 20;
  constexpr std::int64_t kMostAtOnce = 16;
  void* const own_stream = context.driver->stream_of_each_thread();
  std::int64_t bytes = 0;
  bool on_host = job.how.stream == nullptr;
  for_each_array(job, [&](const auto& array) {
    bytes += element_count(array.shape) * size_of(array.type);
    on_host = on_host && array.memory == Memory::host;
  });
  const std::int64_t clip_bytes = std::max<std::int64_t>(bytes / job.clips(), 1);
  const std::int64_t step = detail::ceil_div(kSliceBytes, clip_bytes);
  const std::int64_t slices = detail::ceil_div(job.clips(), step);
  // Together they take no more scratch memory than one whole piece would.
  const std::int64_t at_once = std::min({slices, kMostAtOnce, context.piece_bytes() / clip_bytes});
  if (own_stream == nullptr || !on_host || at_once < 4) {
    run(job);
    return;
  }
  const int threads = std::min<int>(detail::thread_count(bytes / 4, job.how.threads), at_once);
  detail::parallel_for(slices, threads, [&](std::int64_t index) {
    detail::Job slice = slice_of(job, index * step, std::min(step, job.clips() - index * step));
    slice.how = {.threads = 1, .stream = own_stream};
    run(slice);
  });
}

}  // namespace hopsize::gpu
