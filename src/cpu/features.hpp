#pragma once

// The steps of an analysis that need only their own frame.

#include <optional>
#include <vector>

#include "cpu/framer.hpp"
#include "cpu/tile_io.hpp"
#include "cpu/weighting.hpp"

namespace hopsize::cpu {

/// What threads share.
template <class T>
struct FeatureTables {
  FeatureTables(const Kernels<T>& simd, const detail::AnalysisPlan& analysis);

  const Kernels<T>& kernels;
  const detail::AnalysisPlan& plan;
  std::optional<ForwardFft<T>> fft;
  /// Over the whole frame, for a plan without a transform.
  std::vector<T> window;
  std::vector<T> zeros;
  Weighting<T> filters;
  Weighting<T> dct;
};

/// One thread's buffers. It allocates nothing after its construction.
template <class T>
class FeatureWorker {
 public:
  FeatureWorker(const FeatureTables<T>& tables, Scratch& scratch);

  /// Everything up to the logarithm. The result lasts until the next call. An outlet needs filters
  /// or a logarithm, and a tile that is not silent.
  const T* bands(const Signal& signal, const Tile& tile, Outlet<T> outlet = {});
  /// The largest logarithm in the last tile.
  [[nodiscard]] T peak() const { return peak_; }
  /// The DCT of bands, or the bands themselves if the plan has none.
  const T* cepstrum(const T* bands);

  /// Both write the cepstrum. The first also returns it; the second may never make a tile of it.
  const T* write_and_keep(const Signal& signal, const Tile& tile, const TileWriter<T>& writer);
  void write(const Signal& signal, const Tile& tile, const TileWriter<T>& writer);

 private:
  T* compress(T* power, Outlet<T> outlet);

  const FeatureTables<T>& tables_;
  Framer<T> framer_;
  T* filtered_;
  T* cepstrum_;
  T peak_ = 0;
  /// The last result, if that was of silence.
  const T* silence_ = nullptr;
};

}  // namespace hopsize::cpu
