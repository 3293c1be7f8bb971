#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <memory>

#include "base/views.hpp"
#include "cpu/stages/filterbank.hpp"

namespace hopsize::cpu {

/// A tile's parts take turns, so each part of a sum is a real filter over them.
template <class T>
void add(Pipeline<T>& pipeline, const stage::ComplexFilterbank& bank, const Values& /*input*/) {
  std::vector<Filter> parts;
  for (const stage::ComplexFilterbank::Row& row : bank.rows) {
    Filter real = {2 * row.first_bin};
    Filter imaginary = real;
    for (const std::complex<double>& weight : row.weights) {
      real.weights.insert(real.weights.end(), {weight.real(), -weight.imag()});
      imaginary.weights.insert(imaginary.weights.end(), {weight.imag(), weight.real()});
    }
    parts.insert(parts.end(), {real, imaginary});
  }
  add_weighting(pipeline, Weighting<T>(parts), /*uses_outlet=*/false);
}

template <class T>
struct ConstantQTables {
  ConstantQTables(const Simd<T>& simd, const stage::ConstantQ& planned) : stage(planned) {
    for (const stage::ConstantQ::Part& resampler : stage.resamplers) {
      resamplers.emplace_back(simd, *resampler);
    }
    for (const stage::ConstantQ::Octave& octave : stage.octaves) {
      frame_size += octaves.emplace_back(simd, *octave.plan).frame_size;
    }
  }

  const stage::ConstantQ& stage;
  std::deque<Pipeline<T>> resamplers;
  std::deque<Pipeline<T>> octaves;
  /// Of all octaves.
  std::int64_t frame_size = 0;
};

/// What some frames of one clip need of its signal at each rate, as the input of a job.
template <class T>
class Levels {
 public:
  Levels(const ConstantQTables<T>& tables, const Job& job, std::int64_t clip, const Range& frames,
         int threads, Scratch& scratch) {
    std::array<Range, stage::kMostLevels> needed;
    tables.stage.needs(frames, needed.data());
    extents_[0] = {job.extent(clip).stored, job.extent(clip).length};
    jobs_[0] = {.input = detail::part_of(job.input, {clip, 0, 0}, {1, job.input.shape[1], 1}),
                .extents = {extents_.data(), 1},
                .origin = job.origin};
    for (std::size_t level = 1; level <= tables.resamplers.size(); ++level) {
      const Pipeline<T>& resampler = tables.resamplers[level - 1];
      const std::int64_t length = resampler.plan.results(extents_[level - 1].length);
      const Range held = Range{0, length}.within(needed[level]);
      const View samples = {.data = scratch.take<T>(held.size()),
                            .type = data_type_of<T>(),
                            .shape = {1, held.size(), 1},
                            .byte_offset = -held.begin * std::int64_t{sizeof(T)}};
      Job resampling = jobs_[level - 1];
      resampling.out = samples;
      resampling.first = held.begin;
      resampling.how.threads = threads;
      resampler.run_job(resampling);
      extents_[level] = {held.end, length};
      jobs_[level] = {.input = samples, .extents = {&extents_[level], 1}, .origin = held.begin};
    }
  }
  Levels(const Levels&) = delete;
  Levels& operator=(const Levels&) = delete;

  const Job& operator[](int level) const { return jobs_[level]; }

 private:
  std::array<detail::Extent, stage::kMostLevels> extents_;
  std::array<Job, stage::kMostLevels> jobs_;
};

template <class T>
class OctaveSource final : public Source<T> {
 public:
  OctaveSource(const ConstantQTables<T>& tables, const Levels<T>& levels, int lanes,
               Scratch& scratch)
      : stage_(tables.stage),
        lanes_(lanes),
        workers_(scratch.take<Worker<T>*>(std::ssize(stage_.octaves))),
        bins_(scratch.take<T>(2 * stage_.bins * lanes)) {
    for (std::size_t index = 0; index < stage_.octaves.size(); ++index) {
      workers_[index] =
          &tables.octaves[index].worker({0, 1}, levels[stage_.octaves[index].level], scratch);
    }
  }

  Vectors<T> read(const Tile& tile) override {
    for (std::size_t index = 0; index < stage_.octaves.size(); ++index) {
      const Vectors<T> own = workers_[index]->compute({0, tile.first, tile.frames}).values;
      std::copy_n(own.data, own.count * lanes_,
                  bins_ + 2 * stage_.octaves[index].first_bin * lanes_);
    }
    return {bins_, 2 * stage_.bins};
  }

 private:
  const stage::ConstantQ& stage_;
  int lanes_;
  Worker<T>** workers_;
  T* bins_;
};

/// Resamples a stretch of a clip, and then takes its tiles through the last pass's steps.
template <class T>
void write_octaves(const Pipeline<T>& pipeline, const ConstantQTables<T>& tables, const Job& job,
                   std::int64_t clip, const Range& frames, int threads) {
  Scratch shared;
  const Levels<T> levels(tables, job, clip, frames, threads, shared);
  const int lanes = pipeline.simd.lanes;
  const int pieces = threads == 1 ? 1 : 4 * threads;
  parallel_for(pieces, threads, [&](std::int64_t piece) {
    Scratch scratch;
    OctaveSource<T> source(tables, levels, lanes, scratch);
    const std::int64_t passes = std::ssize(pipeline.passes);
    const Range own = piece_of(frames.size(), piece, pieces, lanes);
    pipeline.write(pipeline.worker({passes - 1, passes}, job, scratch, &source), job, clip,
                   {frames.begin + own.begin, frames.begin + own.end},
                   TileWriter<T>(pipeline.simd, *job.out, scratch));
  });
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::ConstantQ& stage, const Values& /*input*/) {
  const auto tables = std::make_shared<const ConstantQTables<T>>(pipeline.simd, stage);
  // Long beside what neighbouring stretches both resample.
  const std::int64_t stretch = detail::round_up(
      std::max<std::int64_t>(1 << 21, 2 * stage.reach.span) / stage.reach.hop + 1, kMaxLanes);
  pipeline.run_job = [&pipeline, tables, stretch](const Job& job) {
    const Range results = results_of(job);
    const std::int64_t stretches = detail::ceil_div(results.size(), stretch);
    const std::int64_t tasks = job.clips() * stretches;
    const int threads =
        thread_count(job.clips() * results.size() * tables->frame_size, job.how.threads);
    // A few stretches are each shared by all threads.
    const bool shares = tasks < 2 * threads;
    parallel_for(tasks, shares ? 1 : threads, [&](std::int64_t task) {
      const std::int64_t first = results.begin + task % stretches * stretch;
      write_octaves(pipeline, *tables, job, task / stretches,
                    results.within({first, first + stretch}), shares ? threads : 1);
    });
  };
}

}  // namespace hopsize::cpu
