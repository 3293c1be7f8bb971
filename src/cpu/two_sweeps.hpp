#pragma once

// How a stage runs that needs a statistic. One sweep over a clip measures, and keeps what values it
// can; a second one applies the statistic and takes the later stages. A Statistic has
//   Part, a summary of some frames, and `int parts()` of them for a clip;
//   measure(Part*, frames, for_each_tile), which adds a run of tiles;
//   conclude(const Part*, T* terms), which leaves two terms for each part;
//   apply(const T* terms, T* values, Block, bool by_row).

#include <algorithm>
#include <cstdint>
#include <utility>

#include "cpu/pipeline.hpp"
#include "cpu/tile_reader.hpp"

namespace hopsize::cpu {

template <class T, class Statistic>
class TwoSweeps {
 public:
  TwoSweeps(const Pipeline<T>& pipeline, const Statistic& statistic, const Job& job)
      : pipeline_(pipeline),
        simd_(pipeline.simd),
        statistic_(statistic),
        job_(job),
        pass_(*pipeline.plan.statistic_pass()),
        width_(pipeline.plan.passes()[pass_].input.count),
        parts_(statistic.parts()),
        runs_(pipeline.runs(job)) {}

  void run() {
    if (job_.earlier) {
      parallel_for(job_.clips(), 1, [&](std::int64_t clip) { resume(clip); });
      return;
    }
    const std::int64_t frames = job_.longest_into(pipeline_.plan, pass_);
    const int lanes = simd_.lanes;
    slots_ = runs_.slots(frames);
    in_place_ = holds<T>(job_.out->type) &&
                &pipeline_.plan.passes()[pass_].stages[0] == &pipeline_.plan.stages().back();
    // An odd number of vectors, so that the rows do not share a cache set.
    held_frames_ = lanes * (1 | std::min<std::int64_t>(detail::ceil_div(frames, lanes),
                                                       kHeldBytes / (width_ * lanes * sizeof(T))));
    held_frames_ = in_place_ ? 0 : held_frames_;
    for_clip_groups(job_.clips(), slots_,
                    slots_ * parts_ * sizeof(Part) + held_frames_ * width_ * sizeof(T),
                    pipeline_.threads(job_),
                    [this](const Range& clips, int threads) { run_group(clips, threads); });
  }

 private:
  using Part = typename Statistic::Part;

  /// What a clip may keep if it cannot work in the result. Later tiles are computed twice.
  static constexpr std::int64_t kHeldBytes = 8 << 20;

  struct Clip {
    std::int64_t index = 0;
    /// Of each slot.
    Part* parts = nullptr;
    T* terms = nullptr;
    View held = {};

    [[nodiscard]] bool holds(const Tile& tile) const {
      return tile.first + tile.frames <= held.shape[1];
    }
  };

  /// The measured values again, with the statistic applied.
  class Applied final : public Source<T> {
   public:
    Applied(const TwoSweeps& sweeps, const Clip& clip, Scratch& scratch)
        : sweeps_(sweeps),
          clip_(clip),
          held_(sweeps.simd_, clip.held, scratch),
          earlier_(sweeps.pipeline_.worker({0, sweeps.pass_}, sweeps.job_, scratch)),
          copy_(scratch.take<T>(sweeps.width_ * sweeps.pipeline_.tile_length(sweeps.job_))) {}

    Vectors<T> read(const Tile& tile) override {
      const int lanes = sweeps_.simd_.lanes;
      Vectors<T> values = clip_.holds(tile) ? held_.read(tile) : earlier_.compute(tile).values;
      if (!clip_.holds(tile)) {
        std::copy_n(std::exchange(values.data, copy_), values.count * lanes, copy_);
      }
      sweeps_.statistic_.apply(clip_.terms, values.data, {values.count, lanes, 0, lanes}, true);
      return values;
    }

   private:
    const TwoSweeps& sweeps_;
    const Clip& clip_;
    TileReader<T> held_;
    Worker<T>& earlier_;
    T* copy_;
  };

  void run_group(const Range& group, int threads) const {
    Scratch scratch;
    Clip* clips = scratch.take<Clip>(group.size());
    for (std::int64_t index = group.begin; index < group.end; ++index) {
      clips[index - group.begin] = {index,
                                    scratch.take<Part>(slots_ * parts_),
                                    scratch.take<T>(2 * parts_),
                                    {scratch.take<T>(held_frames_ * width_),
                                     data_type_of<T>(),
                                     {1, held_frames_, width_},
                                     {0, 1, held_frames_}}};
    }
    const std::int64_t together = pipeline_.runs_together(group.size() * slots_, threads);
    const std::int64_t tasks = detail::ceil_div<std::int64_t>(slots_, together);
    parallel_for(group.size() * tasks, threads, [&](std::int64_t task) {
      measure(clips[task / tasks], piece_of(slots_, task % tasks, tasks, together));
    });
    for (const Clip& clip : std::span(clips, group.size())) {
      for (int part = parts_; part < slots_ * parts_; ++part) {
        clip.parts[part % parts_].merge(clip.parts[part]);
      }
      statistic_.conclude(clip.parts, clip.terms);
    }
    const int pieces = threads == 1 ? 1 : slots_;
    parallel_for(group.size() * pieces, threads, [&](std::int64_t task) {
      apply(clips[task / pieces], piece_of(job_.out->shape[1], task % pieces, pieces, simd_.lanes));
    });
  }

  [[nodiscard]] std::int64_t frames_of(std::int64_t clip) const {
    return job_.extent_into(pipeline_.plan, pass_, clip).length;
  }

  void measure(const Clip& clip, const Range& slots) const {
    Scratch scratch;
    Worker<T>& worker = pipeline_.worker({0, pass_}, job_, scratch);
    const TileWriter<T> writer(simd_, in_place_ ? *job_.out : clip.held, scratch);
    std::fill_n(clip.parts + slots.begin * parts_, slots.size() * parts_, Part{});
    const Range frames = {0, frames_of(clip.index)};
    for (std::int64_t round = 0; round < frames.end; round += Runs::kSlots * runs_.length) {
      for (std::int64_t slot = slots.begin; slot < slots.end; ++slot) {
        const std::int64_t first = round + slot * runs_.length;
        const Range run = frames.within({first, first + runs_.length});
        statistic_.measure(clip.parts + slot * parts_, run.size(), [&](const auto& take) {
          for_each_tile(clip.index, run, pipeline_.tile_length(job_), [&](const Tile& tile) {
            take(in_place_ || clip.holds(tile) ? worker.write_and_keep(tile, writer)
                                               : worker.compute(tile));
          });
        });
      }
    }
  }

  void apply(const Clip& clip, const Range& results) const {
    Scratch scratch;
    const View& out = *job_.out;
    const TileWriter<T> writer(simd_, out, scratch);
    if (!in_place_) {
      Applied source(*this, clip, scratch);
      pipeline_.write(
          pipeline_.worker({pass_, std::ssize(pipeline_.passes)}, job_, scratch, &source), job_,
          clip.index, results, writer);
      return;
    }
    const Range own = results.within({0, frames_of(clip.index)});
    if (own.size() > 0) {
      statistic_.apply(clip.terms, element<T>(out, clip.index, own.begin, 0),
                       block_of(out, own.size()), frames_are_contiguous(out));
    }
    writer.fill(clip.index, {own.end, results.end}, static_cast<T>(pipeline_.plan.fill));
  }

  /// A clip's totals are its parts, and a job that measures is one run.
  void resume(std::int64_t clip) const {
    Scratch scratch;
    Part* parts = element<Part>(job_.earlier->words, clip, 0, 0);
    if (job_.earlier->frames == 0) {
      parts = job_.out ? scratch.take<Part>(parts_) : parts;
      std::fill_n(parts, parts_, Part{});
    }
    if (job_.out) {
      const Clip measured = {clip, parts, scratch.take<T>(2 * parts_)};
      statistic_.conclude(parts, measured.terms);
      apply(measured, results_of(job_));
      return;
    }
    Worker<T>& worker = pipeline_.worker({0, pass_}, job_, scratch);
    const Range run = {job_.earlier->frames, frames_of(clip)};
    statistic_.measure(parts, run.size(), [&](const auto& take) {
      for_each_tile(clip, run, simd_.lanes, [&](const Tile& tile) { take(worker.compute(tile)); });
    });
  }

  const Pipeline<T>& pipeline_;
  const Simd<T>& simd_;
  const Statistic& statistic_;
  const Job& job_;
  int pass_;
  int width_;
  int parts_;
  Runs runs_;
  int slots_ = 1;
  bool in_place_ = false;
  std::int64_t held_frames_ = 0;
};

template <class T, class Statistic>
void add_statistic(Pipeline<T>& pipeline, Statistic statistic) {
  static_assert(sizeof(typename Statistic::Part) <= detail::kMostPartWords * sizeof(float));
  pipeline.run_job = [&pipeline, statistic](const Job& job) {
    TwoSweeps<T, Statistic>(pipeline, statistic, job).run();
  };
}

}  // namespace hopsize::cpu
