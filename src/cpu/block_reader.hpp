#pragma once

// Resampling with a block of results in each lane.

#include <algorithm>
#include <vector>

#include "cpu/framer.hpp"
#include "plan/stages/resample.hpp"

namespace hopsize::cpu {

/// Overlap-save, with a block in each lane.
template <class T>
class TransformedBlocks {
 public:
  struct Tables {
    Tables(const Simd<T>& simd, const stage::ResampleBlocks& blocks)
        : frame(blocks.frame()),
          shape(blocks.inverse()),
          forward(simd, frame, BinForm::complex, /*needs_tile=*/true),
          inverse(simd, shape.n_fft, shape.window, shape.window_offset, Direction::inverse,
                  BinForm::complex) {
      for (const std::complex<double>& factor : blocks.response()) {
        append(response, factor / static_cast<double>(shape.n_fft));
      }
    }

    [[nodiscard]] int results() const { return shape.hop; }

    stage::Frame frame;
    stage::FrameShape shape;
    ForwardFft<T> forward;
    FrameFft<T> inverse;
    std::vector<T> response;
  };

  TransformedBlocks(const Simd<T>& simd, const Tables& tables, const Job& job, Scratch& scratch)
      : simd_(simd),
        tables_(tables),
        framer_(simd, tables.frame, &tables.forward, {job}, scratch),
        workspace_(tables.inverse.take_workspace(scratch)),
        bins_(scratch.take<T>(2 * tables.shape.bins() * simd.lanes)),
        frames_(scratch.take<T>(2 * tables.shape.bins() * simd.lanes)) {}

  const T* compute(const Tile& blocks) {
    const int lanes = simd_.lanes;
    const int passed = static_cast<int>(tables_.response.size()) / 2;
    T* spectra = framer_.spectra(blocks);
    simd_.modulate({spectra, spectra + lanes, 2 * lanes}, tables_.response.data(), passed,
                   {bins_, bins_ + lanes, 2 * lanes});
    std::fill(bins_ + 2 * passed * lanes, bins_ + 2 * tables_.shape.bins() * lanes, 0);
    tables_.inverse.inverse(bins_, workspace_, frames_);
    return frames_ + tables_.shape.window_offset * lanes;
  }

 private:
  const Simd<T>& simd_;
  const Tables& tables_;
  Framer<T> framer_;
  typename FrameFft<T>::Workspace workspace_;
  T* bins_;
  T* frames_;
};

/// Each lane takes whole periods, so all share a weight, and no sum crosses lanes.
template <class T>
class FilteredBlocks {
 public:
  struct Tables {
    Tables(const detail::Reach& reach, const stage::Resample::Table& table)
        : weights(table.weights.begin(), table.weights.end()), taps(static_cast<int>(reach.span)) {
      const std::int64_t periods = std::max<std::int64_t>(256 / std::max(reach.hop, reach.per), 1);
      for (std::int64_t result = 0; result < periods * reach.per; ++result) {
        places.push_back({static_cast<int>(reach.start(result) - reach.first),
                          static_cast<int>(result % reach.per), 0});
      }
      const int hop = static_cast<int>(periods * reach.hop);
      frame = {{hop + taps, hop, 0, std::vector<double>(hop + taps, 1)},
               {.hop = hop, .span = hop + taps, .first = reach.first}};
    }

    [[nodiscard]] int results() const { return static_cast<int>(places.size()); }

    std::vector<T> weights;
    int taps;
    std::vector<TapPlace<T>> places;
    stage::Frame frame;
  };

  FilteredBlocks(const Simd<T>& simd, const Tables& tables, const Job& job, Scratch& scratch)
      : simd_(simd),
        tables_(tables),
        framer_(simd, tables.frame, nullptr, {job}, scratch),
        sums_(scratch.take<T>((tables.results() + kMaxLanes) * simd.lanes)) {}

  const T* compute(const Tile& blocks) {
    simd_.convolve_tile(framer_.frames(blocks), {tables_.weights.data(), tables_.taps},
                        tables_.places.data(), tables_.results(), sums_);
    return sums_;
  }

 private:
  const Simd<T>& simd_;
  const Tables& tables_;
  Framer<T> framer_;
  T* sums_;
};

/// Keeps the last tile's results, and some before them, which the next frames may still overlap.
template <class T, class Blocks>
class BlockReader final : public SampleReader<T> {
 public:
  BlockReader(const Simd<T>& simd, const typename Blocks::Tables& tables, const Job& job,
              Scratch& scratch)
      : simd_(simd),
        blocks_(simd, tables, job, scratch),
        block_(tables.results()),
        tile_(simd.lanes * block_),
        overlap_(std::min<std::int64_t>(tile_, 2048)),
        results_(scratch.take<T>(overlap_ + tile_) + overlap_) {}

  void copy(std::int64_t clip, Range wanted, T* to) override {
    while (wanted.size() > 0) {
      if (clip != clip_ || wanted.begin < kept_from_ || wanted.begin >= first_ + tile_) {
        detail::Interruption::poll_rarely();
        const std::int64_t kept = clip == clip_ && wanted.begin == first_ + tile_ ? overlap_ : 0;
        std::copy_n(results_ + tile_ - kept, kept, results_ - kept);
        clip_ = clip;
        first_ = wanted.begin / block_ * block_;
        kept_from_ = first_ - kept;
        simd_.scatter(blocks_.compute({clip, first_ / block_, simd_.lanes}),
                      static_cast<int>(block_), runs_from(results_, block_, simd_.lanes).data());
      }
      const std::int64_t count = std::min(wanted.end, first_ + tile_) - wanted.begin;
      to = std::copy_n(results_ + (wanted.begin - first_), count, to);
      wanted.begin += count;
    }
  }

 private:
  const Simd<T>& simd_;
  Blocks blocks_;
  std::int64_t block_;
  std::int64_t tile_;
  std::int64_t overlap_;
  T* results_;
  std::int64_t clip_ = -1;
  std::int64_t first_ = 0;
  std::int64_t kept_from_ = 0;
};

}  // namespace hopsize::cpu
