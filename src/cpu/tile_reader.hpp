#pragma once

// From {clips, items, values} arrays of any type and strides to tiles.

#include <optional>

#include "base/scratch.hpp"
#include "cpu/arrays.hpp"
#include "cpu/polar_frames.hpp"
#include "cpu/source.hpp"
#include "engine/job.hpp"

namespace hopsize::cpu {

template <class T>
class TileReader final : public Source<T> {
 public:
  /// `second` completes the complex values, unless they are interleaved.
  TileReader(const Simd<T>& simd, const ConstView& array, Scratch& scratch,
             detail::InputForm form = detail::InputForm::interleaved,
             const std::optional<ConstView>& second = {});

  Vectors<T> read(const Tile& tile) override;
  Prefetcher* prefetcher() override;

 private:
  void load(const ConstView& array, const Tile& tile, int first, int count, T* values) const;

  const Simd<T>& simd_;
  ConstView array_;
  detail::InputForm form_;
  std::optional<ConstView> second_;
  std::optional<PolarFrames<T>> polar_;
  T* staging_;
  T* result_;
  T* parts_;
  Prefetcher upcoming_;
};

/// The values of a long tile, which go through the first-level cache together.
inline constexpr int kLongTile = 2048;

/// For items of one value, which are contiguous if they are complex. A tile of up to kLongTile of
/// them fills vector after vector.
template <class T>
class LongTileReader final : public Source<T> {
 public:
  LongTileReader(const Simd<T>& simd, const ConstView& array, Scratch& scratch)
      : simd_(simd),
        array_(array),
        values_(scratch.take<T>(kLongTile * parts_of(array.type))),
        pairs_(scratch.take<T>(kLongTile * 2 * (parts_of(array.type) - 1))) {}

  Vectors<T> read(const Tile& tile) override;

 private:
  const Simd<T>& simd_;
  ConstView array_;
  T* values_;
  T* pairs_;
};

}  // namespace hopsize::cpu
