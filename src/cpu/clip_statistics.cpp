#include "cpu/clip_statistics.hpp"

#include <algorithm>
#include <limits>

#include "cpu/arrays.hpp"
#include "cpu/tile_io.hpp"
#include "plan/moments.hpp"

namespace hopsize::cpu {
namespace {

/// What a clip may keep for a second pass that cannot work in the output. Later tiles are computed
/// twice.
constexpr std::int64_t kHeldBytes = 8 << 20;

using detail::Moments;

/// The moments of a run of frames, from those of its lanes.
template <class T>
Moments merge_lanes(const T* means, const T* squares, int lanes, int frames) {
  const int whole_tiles = frames / lanes;
  const int longer_lanes = frames % lanes;
  double gaps = 0;
  double sum = 0;
  for (int lane = 0; lane < std::min(lanes, frames); ++lane) {
    const double count = whole_tiles + (lane < longer_lanes ? 1 : 0);
    const double gap = static_cast<double>(means[lane]) - means[0];
    gaps += count * gap;
    sum += squares[lane] + count * gap * gap;
  }
  const double shift = gaps / frames;
  return {static_cast<double>(frames), means[0] + shift, std::max(sum - gaps * shift, 0.0)};
}

template <class T>
class TwoPassAnalysis {
 public:
  TwoPassAnalysis(const FeatureTables<T>& tables, const Signal& signal, const View& out)
      : tables_(tables),
        kernels_(tables.kernels),
        plan_(tables.plan),
        signal_(signal),
        out_(out),
        lanes_(kernels_.lanes),
        runs_(Runs::for_frames_of(plan_.framing.n_fft, lanes_)),
        slots_(runs_.slots(out.shape[1])),
        clamps_(!plan_.standardize),
        width_(clamps_ ? plan_.bands() : plan_.values()),
        tile_size_(std::int64_t{width_} * lanes_),
        in_place_(holds<T>(out.type) && (!clamps_ || plan_.dct.empty())),
        held_tiles_(in_place_ ? 0
                              : std::min<std::int64_t>(detail::ceil_div(out.shape[1], lanes_),
                                                       kHeldBytes / (tile_size_ * sizeof(T)))) {}

  void run(int threads) const {
    const std::int64_t bytes =
        slots_ * width_ * sizeof(Moments) + held_tiles_ * tile_size_ * sizeof(T);
    for_clip_groups(out_.shape[0], slots_, bytes, threads,
                    [this](const Range& clips, int sharing) { run_group(clips, sharing); });
  }

 private:
  struct Clip {
    std::int64_t index;
    std::int64_t frames;
    /// For each slot, a peak or the moments of each value.
    T* peaks;
    Moments* moments;
    T* held;
    /// What the second pass applies.
    T lowest;
    T* means;
    T* scales;
  };

  void run_group(const Range& group, int threads) const {
    Scratch scratch;
    Clip* clips = scratch.take<Clip>(group.size());
    for (std::int64_t index = group.begin; index < group.end; ++index) {
      clips[index - group.begin] = {.index = index,
                                    .frames = std::min(signal_.extent(index).frames, out_.shape[1]),
                                    .peaks = scratch.take<T>(slots_),
                                    .moments = scratch.take<Moments>(clamps_ ? 0 : slots_ * width_),
                                    .held = scratch.take<T>(held_tiles_ * tile_size_),
                                    .lowest = 0,
                                    .means = scratch.take<T>(width_),
                                    .scales = scratch.take<T>(width_)};
    }
    parallel_for(group.size() * slots_, threads,
                 [&](std::int64_t task) { first_pass(clips[task / slots_], task % slots_); });
    std::for_each_n(clips, group.size(), [this](Clip& clip) { conclude(clip); });
    const int pieces = threads == 1 ? 1 : slots_;
    parallel_for(group.size() * pieces, threads, [&](std::int64_t task) {
      second_pass(clips[task / pieces], piece_of(out_.shape[1], task % pieces, pieces, lanes_));
    });
  }

  /// The values that the statistics are taken of.
  const T* compute(FeatureWorker<T>& worker, const Tile& tile) const {
    const T* bands = worker.bands(signal_, tile);
    return clamps_ ? bands : worker.cepstrum(bands);
  }

  T* held_tile(const Clip& clip, const Tile& tile) const {
    const std::int64_t index = tile.first / lanes_;
    return index < held_tiles_ ? clip.held + index * tile_size_ : nullptr;
  }

  void first_pass(const Clip& clip, std::int64_t slot) const {
    Scratch scratch;
    FeatureWorker<T> worker(tables_, scratch);
    const TileWriter<T> writer(kernels_, out_, scratch);
    T* means = scratch.take<T>(tile_size_);
    T* squares = scratch.take<T>(tile_size_);
    const int measured = clamps_ ? 0 : width_;
    Moments* moments = clip.moments + slot * measured;
    std::fill_n(moments, measured, Moments{});
    T peak = -std::numeric_limits<T>::infinity();
    runs_.for_each(slot, clip.frames, [&](const Range& run) {
      int index = 0;
      for_each_tile(clip.index, run, lanes_, [&](const Tile& tile) {
        const T* values =
            in_place_ ? worker.write_and_keep(signal_, tile, writer) : compute(worker, tile);
        peak = std::max(peak, worker.peak());
        kernels_.update_moments(values, measured, tile.frames, index++, means, squares);
        if (T* held = held_tile(clip, tile)) {
          std::copy_n(values, tile_size_, held);
        }
      });
      for (int value = 0; value < measured; ++value) {
        moments[value].merge(merge_lanes(means + value * lanes_, squares + value * lanes_, lanes_,
                                         static_cast<int>(run.size())));
      }
    });
    clip.peaks[slot] = peak;
  }

  void conclude(Clip& clip) const {
    if (clamps_) {
      const T peak = *std::max_element(clip.peaks, clip.peaks + slots_);
      clip.lowest = static_cast<T>(peak - *plan_.log->range);
      return;
    }
    for (int value = 0; value < width_; ++value) {
      Moments all;
      for (int slot = 0; slot < slots_; ++slot) {
        all.merge(clip.moments[slot * width_ + value]);
      }
      clip.means[value] = static_cast<T>(all.mean);
      clip.scales[value] = static_cast<T>(all.scale(*plan_.standardize));
    }
  }

  void apply(const Clip& clip, T* values, const Block& block, bool by_row) const {
    if (!clamps_) {
      kernels_.standardize(values, block, by_row, clip.means, clip.scales);
    } else if (block.to_stride == block.count) {
      kernels_.clamp(values, block.rows * block.count, 0, clip.lowest);
    } else {
      for (std::int64_t row = 0; row < block.rows; ++row) {
        kernels_.clamp(values + row * block.to_stride, block.count, 0, clip.lowest);
      }
    }
  }

  void second_pass(const Clip& clip, const Range& piece) const {
    Scratch scratch;
    const TileWriter<T> writer(kernels_, out_, scratch);
    const Range own = piece.within({0, clip.frames});
    if (!clamps_ && clip.frames == 1) {
      writer.fill(clip.index, own, 0);
    } else if (!in_place_) {
      FeatureWorker<T> worker(tables_, scratch);
      T* recomputed = scratch.take<T>(tile_size_);
      for_each_tile(clip.index, own, lanes_, [&](const Tile& tile) {
        T* values = held_tile(clip, tile);
        if (values == nullptr) {
          values = recomputed;
          std::copy_n(compute(worker, tile), tile_size_, values);
        }
        apply(clip, values, {width_, lanes_, 0, lanes_}, true);
        writer.write(tile, clamps_ ? worker.cepstrum(values) : values);
      });
    } else if (own.size() > 0) {
      apply(clip, element<T>(out_, clip.index, own.begin, 0), block_of(out_, own.size()),
            frames_are_contiguous(out_));
    }
    writer.fill(clip.index, {own.end, piece.end}, static_cast<T>(plan_.fill));
  }

  const FeatureTables<T>& tables_;
  const Kernels<T>& kernels_;
  const detail::AnalysisPlan& plan_;
  const Signal& signal_;
  const View& out_;
  int lanes_;
  Runs runs_;
  int slots_;
  /// Otherwise it standardises.
  bool clamps_;
  int width_;
  std::int64_t tile_size_;
  bool in_place_;
  std::int64_t held_tiles_;
};

}  // namespace

template <class T>
void analyze_with_statistics(const FeatureTables<T>& tables, const Signal& signal, const View& out,
                             int threads) {
  TwoPassAnalysis<T>(tables, signal, out).run(threads);
}

template void analyze_with_statistics(const FeatureTables<float>&, const Signal&, const View&, int);
template void analyze_with_statistics(const FeatureTables<double>&, const Signal&, const View&,
                                      int);

}  // namespace hopsize::cpu
