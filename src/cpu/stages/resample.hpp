#pragma once

#include <algorithm>
#include <vector>

#include "cpu/framer.hpp"
#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

template <class T>
struct BlockTables {
  BlockTables(const Simd<T>& simd, const stage::ResampleBlocks& blocks)
      : frame(blocks.frame()),
        shape(blocks.inverse()),
        forward(simd, frame, BinForm::complex, /*needs_tile=*/true),
        inverse(simd, shape.n_fft, shape.window, shape.window_offset, Direction::inverse,
                BinForm::complex) {
    for (const std::complex<double>& factor : blocks.response()) {
      append(response, factor / static_cast<double>(shape.n_fft));
    }
  }

  stage::Frame frame;
  stage::FrameShape shape;
  ForwardFft<T> forward;
  FrameFft<T> inverse;
  std::vector<T> response;
};

/// Each lane takes a block. The last tile's results are kept, and so is the block before them,
/// which the next frames may still overlap.
template <class T>
class BlockReader final : public SampleReader<T> {
 public:
  BlockReader(const Simd<T>& simd, const BlockTables<T>& tables, const Job& job, Scratch& scratch)
      : simd_(simd),
        tables_(tables),
        block_(tables.shape.hop),
        framer_(simd, tables.frame, &tables.forward, {job}, scratch),
        workspace_(tables.inverse.take_workspace(scratch)),
        bins_(scratch.take<T>(2 * tables.shape.bins() * simd.lanes)),
        frames_(scratch.take<T>(2 * tables.shape.bins() * simd.lanes)),
        results_(scratch.take<T>((simd.lanes + 1) * block_) + block_) {}

  void copy(std::int64_t clip, Range wanted, T* to) override {
    const std::int64_t tile = simd_.lanes * block_;
    while (wanted.size() > 0) {
      const bool follows = clip == clip_ && wanted.begin == first_ + tile;
      if (clip != clip_ || wanted.begin < kept_from_ || wanted.begin >= first_ + tile) {
        std::copy_n(results_ + tile - block_, follows ? block_ : 0, results_ - block_);
        clip_ = clip;
        first_ = wanted.begin / block_ * block_;
        kept_from_ = first_ - (follows ? block_ : 0);
        compute();
      }
      const std::int64_t count = std::min(wanted.end, first_ + tile) - wanted.begin;
      to = std::copy_n(results_ + (wanted.begin - first_), count, to);
      wanted.begin += count;
    }
  }

 private:
  void compute() {
    detail::Interruption::poll_rarely();
    const int lanes = simd_.lanes;
    const int passed = static_cast<int>(tables_.response.size()) / 2;
    T* spectra = framer_.spectra({clip_, first_ / block_, lanes});
    simd_.modulate({spectra, spectra + lanes, 2 * lanes}, tables_.response.data(), passed,
                   {bins_, bins_ + lanes, 2 * lanes});
    std::fill(bins_ + 2 * passed * lanes, bins_ + 2 * tables_.shape.bins() * lanes, 0);
    tables_.inverse.inverse(bins_, workspace_, frames_);
    simd_.scatter(frames_ + tables_.shape.window_offset * lanes, static_cast<int>(block_),
                  runs_from(results_, block_, lanes).data());
  }

  const Simd<T>& simd_;
  const BlockTables<T>& tables_;
  std::int64_t block_;
  Framer<T> framer_;
  typename FrameFft<T>::Workspace workspace_;
  T* bins_;
  T* frames_;
  T* results_;
  std::int64_t clip_ = -1;
  std::int64_t first_ = 0;
  std::int64_t kept_from_ = 0;
};

template <class T>
struct TapTables {
  TapTables(const Simd<T>& simd, const stage::Resample& resample) : reach(resample.reach()) {
    const stage::Resample::Table table = resample.table();
    rows = table.rows;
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

template <class T, class Reader, class Tables>
void add_resampler(Pipeline<T>& pipeline, Tables tables) {
  pipeline.open_samples = [&simd = pipeline.simd, tables = std::move(tables)](
                              const Job& job, Scratch& scratch) -> SampleReader<T>& {
    return scratch.make<Reader>(simd, tables, job, scratch);
  };
  if (pipeline.plan.passes().size() > 1) {
    return;
  }
  pipeline.run_job = [&pipeline](const Job& job) {
    const Range results = results_of(job);
    const int threads = pipeline.threads(job);
    const std::int64_t tile = pipeline.simd.lanes * pipeline.plan.passes()[0].reach.block;
    const std::int64_t pieces =
        threads == 1 ? 1 : detail::ceil_div<std::int64_t>(4 * threads, job.clips());
    parallel_for(job.clips() * pieces, threads, [&](std::int64_t task) {
      const std::int64_t clip = task / pieces;
      const Range piece = piece_of(results.size(), task % pieces, pieces, tile);
      const Range all = {job.first + piece.begin, job.first + piece.end};
      const Range own = all.within({0, job.extent_into(pipeline.plan, 1, clip).length});
      T* const out = element<T>(*job.out, clip, all.begin, 0);
      Scratch scratch;
      pipeline.open_samples(job, scratch).copy(clip, own, out);
      std::fill(out + own.size(), out + all.size(), 0);
    });
  };
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::ResampleBlocks& blocks, const Values& /*input*/) {
  add_resampler<T, BlockReader<T>>(pipeline, BlockTables<T>(pipeline.simd, blocks));
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::Resample& resample, const Values& /*input*/) {
  add_resampler<T, TapReader<T>>(pipeline, TapTables<T>(pipeline.simd, resample));
}

}  // namespace hopsize::cpu
