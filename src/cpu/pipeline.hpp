#pragma once

// Each header in cpu/stages has
//   template <class T> void add(Pipeline<T>&, const ItsStage&, const Values& input),
// which gives the pipeline a source, a step or a way to run. Passes pull tiles from each other, so
// that only a statistic sends values through memory.

#include <functional>
#include <span>
#include <vector>

#include "cpu/arrays.hpp"
#include "cpu/samples.hpp"
#include "cpu/worker.hpp"
#include "plan/plan.hpp"

namespace hopsize::cpu {

using detail::Values;

/// A plan's tables in one precision. Here a job's arrays are indexed by the items' numbers in their
/// clip.
template <class T>
struct Pipeline {
  struct Pass {
    /// Given the worker of the pass before, if there is one. If empty, the job's input is read.
    std::function<Source<T>&(const Job&, Worker<T>*, Scratch&)> open;
    std::vector<Step<T>> steps;
  };

  /// The loops and the plan outlive it.
  Pipeline(const Simd<T>& loops, const detail::Plan& stages);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  void run(Job job) const;

  /// While stages are added: to the present pass.
  void then(Step<T> step) { passes.back().steps.push_back(std::move(step)); }
  [[nodiscard]] const detail::Pass& planned() const { return plan.passes()[passes.size() - 1]; }

  /// For the last of these passes. `source` takes the place of the first one's own.
  Worker<T>& worker(const Range& numbers, const Job& job, Scratch& scratch,
                    Source<T>* source = nullptr) const;
  [[nodiscard]] Samples<T> samples(const Job& job, Scratch& scratch) const {
    return {job, &plan, open_samples ? &open_samples(job, scratch) : nullptr};
  }
  /// Of a job's tiles.
  [[nodiscard]] int tile_length(const Job& job) const;
  /// How a job's items are shared out, and among how many threads.
  [[nodiscard]] Runs runs(const Job& job) const;
  [[nodiscard]] int threads(const Job& job) const;
  /// For one task, of this many in all. A resampler works ahead, and loses that at a task's end.
  [[nodiscard]] std::int64_t runs_together(std::int64_t runs, int threads) const;
  /// Computes these results of a clip, or fills them in.
  void write(Worker<T>& worker, const Job& job, std::int64_t clip, const Range& results,
             const TileWriter<T>& writer) const;

  const Simd<T>& simd;
  const detail::Plan& plan;
  std::vector<Pass> passes;
  /// The scalars that a frame takes at its widest.
  int frame_size;
  /// If empty, frames are cut from the job's input.
  std::function<SampleReader<T>&(const Job&, Scratch&)> open_samples;
  /// If empty, the last pass's tiles are written to the result.
  std::function<void(const Job&)> run_job;
  /// What takes a clip's only item, if that is not the result.
  std::function<void(const Job&, std::int64_t clip, std::span<const T>)> take_item;

 private:
  Source<T>& read_input(const Job& job, Scratch& scratch) const;
  void write_short_clips(const Job& job) const;
  void write_runs(const Job& job) const;
};

/// The numbers of a job's results.
inline Range results_of(const Job& job) { return {job.first, job.first + job.out->shape[1]}; }

}  // namespace hopsize::cpu
