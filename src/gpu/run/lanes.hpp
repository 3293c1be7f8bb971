#pragma once

// A batch of host arrays is cut into slices of whole clips, which several threads take through the
// device on streams of their own. One slice's transfers then overlap the others' and their kernels.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cpu/thread_pool.hpp"
#include "engine/engine.hpp"
#include "gpu/run/call.hpp"
#include "plan/arithmetic.hpp"

namespace hopsize::gpu {

// Each calls visit(array, the axis that counts clips) for every array of a job.

void for_each_array(detail::Spectra& spectra, const auto& visit) {
  visit(spectra.first, 0);
  if (spectra.form != detail::SpectraForm::interleaved) {
    visit(spectra.second, 0);
  }
}

void for_each_array(detail::AnalysisJob& job, const auto& visit) {
  visit(job.signal, 1);
  visit(job.out, 0);
}

void for_each_array(detail::SynthesisJob& job, const auto& visit) {
  for_each_array(job.spectra, visit);
  visit(job.out, 1);
}

void for_each_array(detail::WelchJob& job, const auto& visit) {
  if (job.spectra) {
    for_each_array(*job.spectra, visit);
  } else {
    visit(job.signal, 1);
  }
  if (job.psd) {
    visit(*job.psd, 1);
  }
  if (job.peaks) {
    visit(job.peaks->frequencies, 1);
    visit(job.peaks->powers, 1);
  }
  if (job.earlier) {
    visit(job.earlier->sums, 1);
  }
}

void for_each_array(detail::Col2ImJob& job, const auto& visit) {
  visit(job.columns, 0);
  visit(job.out, 0);
}

template <class Job>
Job slice_of(Job job, std::int64_t first_clip, std::int64_t clips) {
  for_each_array(job, [&](auto& array, int axis) {
    array.byte_offset += first_clip * array.strides[axis] * size_of(array.type);
    array.shape[axis] = clips;
  });
  if constexpr (std::same_as<Job, detail::AnalysisJob>) {
    if (job.extents.size() > 1) {
      job.extents = job.extents.subspan(first_clip, clips);
    }
  }
  return job;
}

template <class Job>
detail::Runner<Job> in_lanes(const Context& context, detail::Runner<Job> run) {
  void* const own_stream = context.driver->stream_of_each_thread();
  if (own_stream == nullptr) {
    return run;
  }
  return [&context, own_stream, run = std::move(run)](Job job) {
    constexpr std::int64_t kSliceBytes = 2 << 20;
    constexpr std::int64_t kMaxLanes = 16;
    std::int64_t bytes = 0;
    std::int64_t clips = 0;
    bool on_host = job.how.stream == nullptr;
    for_each_array(job, [&](const auto& array, int axis) {
      bytes += element_count(array.shape) * size_of(array.type);
      clips = array.shape[axis];
      on_host = on_host && array.memory == Memory::host;
    });
    const std::int64_t clip_bytes = std::max<std::int64_t>(bytes / clips, 1);
    const std::int64_t step = detail::ceil_div(kSliceBytes, clip_bytes);
    const std::int64_t slices = detail::ceil_div(clips, step);
    // Together the lanes take no more scratch memory than one whole piece would.
    const std::int64_t lanes = std::min({slices, kMaxLanes, context.piece_bytes() / clip_bytes});
    if (!on_host || lanes < 4) {
      return run(job);
    }
    const int threads = std::min<int>(cpu::thread_count(bytes / 4, job.how.threads), lanes);
    job.how = {.threads = 1, .stream = own_stream};
    cpu::parallel_for(slices, threads, [&](std::int64_t slice) {
      run(slice_of(job, slice * step, std::min(step, clips - slice * step)));
    });
  };
}

}  // namespace hopsize::gpu
