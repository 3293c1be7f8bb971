#pragma once

#include <algorithm>
#include <array>

#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

/// From the lanes of a tile to sums in double precision.
template <class T>
class LaneSums {
 public:
  LaneSums(const Simd<T>& simd, const T* tile, int width, Scratch& scratch)
      : width_(width), lanes_(runs_from(scratch.take<T>(width * simd.lanes), width, simd.lanes)) {
    simd.scatter(tile, width, lanes_.data());
  }

  void add_to(double* sums, int first, int count) const {
    for (int lane = first; lane < first + count; ++lane) {
      std::transform(sums, sums + width_, lanes_[lane], sums, std::plus());
    }
  }

 private:
  int width_;
  std::array<T*, kMaxLanes> lanes_;
};

template <class T>
class Averager {
 public:
  Averager(const Pipeline<T>& pipeline, const stage::Mean& mean, const Job& job)
      : pipeline_(pipeline),
        simd_(pipeline.simd),
        mean_(mean),
        job_(job),
        pass_(*pipeline.plan.statistic_pass()),
        width_(static_cast<int>(mean.scale.size())),
        runs_(Runs::for_frames_of(mean.n_fft, simd_.lanes)),
        frames_{job.earlier ? job.earlier->frames : 0, job.longest_into(pipeline.plan, pass_)} {}

  void run() const {
    const std::int64_t clips = job_.clips();
    const int threads = thread_count(clips * frames_.size() * mean_.n_fft, job_.how.threads);
    if (job_.earlier) {
      parallel_for(clips, threads, [&](std::int64_t clip) { resume(clip); });
    } else if (frames_.end <= simd_.lanes) {
      const int frames = static_cast<int>(frames_.end);
      parallel_for(detail::ceil_div(clips, simd_.lanes / frames), threads, [&](std::int64_t index) {
        average_short_clips(packed_tile(index, clips, frames, simd_.lanes));
      });
    } else {
      const int slots = runs_.slots(frames_.end);
      for_clip_groups(clips, slots, slots * width_ * sizeof(double), threads,
                      [&](const Range& group, int sharing) { average(group, slots, sharing); });
    }
  }

 private:
  void average_short_clips(const Tile& tile) const {
    Scratch scratch;
    const T* values = pipeline_.worker({0, pass_}, job_, scratch).compute(tile).values.data;
    const LaneSums<T> lanes(simd_, values, width_, scratch);
    auto* sums = scratch.take<double>(width_);
    for (int clip = 0; clip < tile.clips; ++clip) {
      std::fill_n(sums, width_, 0);
      lanes.add_to(sums, clip * tile.frames, tile.frames);
      report(tile.clip + clip, sums);
    }
  }

  void average(const Range& clips, int slots, int threads) const {
    Scratch scratch;
    auto* sums = scratch.take<double>(clips.size() * slots * width_);
    parallel_for(clips.size() * slots, threads, [&](std::int64_t task) {
      std::fill_n(sums + task * width_, width_, 0);
      add_to_slot(clips.begin + task / slots, task % slots, sums + task * width_);
    });
    for (std::int64_t clip = clips.begin; clip < clips.end; ++clip, sums += slots * width_) {
      for (int slot = 1; slot < slots; ++slot) {
        std::transform(sums, sums + width_, sums + slot * width_, sums, std::plus());
      }
      report(clip, sums);
    }
  }

  /// A clip's totals are its slots.
  void resume(std::int64_t clip) const {
    auto* kept = element<double>(job_.earlier->words, clip, 0, 0);
    Scratch scratch;
    auto* copy = scratch.take<double>(width_);
    auto* total = scratch.take<double>(width_);
    std::fill_n(total, width_, 0);
    for (int slot = 0; slot < runs_.slots(frames_.end); ++slot, kept += width_) {
      double* sums = job_.out ? copy : kept;
      if (slot * runs_.length >= frames_.begin) {
        std::fill_n(sums, width_, 0);
      } else if (job_.out) {
        std::copy_n(kept, width_, sums);
      }
      add_to_slot(clip, slot, sums);
      if (job_.out) {
        std::transform(total, total + width_, sums, total, std::plus());
      }
    }
    if (job_.out) {
      report(clip, total);
    }
  }

  void add_to_slot(std::int64_t clip, std::int64_t slot, double* sums) const {
    Scratch scratch;
    Worker<T>& worker = pipeline_.worker({0, pass_}, job_, scratch);
    T* run_sums = scratch.take<T>(width_ * simd_.lanes);
    runs_.for_each(slot, frames_, [&](const Range& run) {
      int index = 0;
      for_each_tile(clip, run, simd_.lanes, [&](const Tile& tile) {
        simd_.accumulate(worker.compute(tile).values.data, width_, tile.frames, index++, run_sums);
      });
      Scratch rows;
      LaneSums<T>(simd_, run_sums, width_, rows).add_to(sums, 0, simd_.lanes);
    });
  }

  void report(std::int64_t clip, const double* sums) const {
    Scratch scratch;
    T* means = pipeline_.take_item ? scratch.take<T>(width_) : element<T>(*job_.out, clip, 0, 0);
    const double share = 1 / static_cast<double>(frames_.end);
    for (int value = 0; value < width_; ++value) {
      means[value] = static_cast<T>(sums[value] * share * mean_.scale[value]);
    }
    if (pipeline_.take_item) {
      pipeline_.take_item(job_, clip, {means, means + width_});
    }
  }

  const Pipeline<T>& pipeline_;
  const Simd<T>& simd_;
  const stage::Mean& mean_;
  const Job& job_;
  int pass_;
  int width_;
  Runs runs_;
  /// Those that are not yet in the totals.
  Range frames_;
};

template <class T>
void add(Pipeline<T>& pipeline, const stage::Mean& mean, const Values& /*input*/) {
  pipeline.run_job = [&](const Job& job) { Averager<T>(pipeline, mean, job).run(); };
}

}  // namespace hopsize::cpu
