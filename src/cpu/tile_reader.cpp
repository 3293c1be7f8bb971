#include "cpu/tile_reader.hpp"

#include <algorithm>
#include <array>

namespace hopsize::cpu {

using detail::InputForm;

/// Of two arrays, whose parts then meet in the first-level cache.
constexpr int kBinsTogether = 64;

template <class T>
TileReader<T>::TileReader(const Simd<T>& simd, const ConstView& array, Scratch& scratch,
                          InputForm form, const std::optional<ConstView>& second)
    : simd_(simd),
      array_(array),
      form_(form),
      second_(second),
      polar_(PolarFrames<T>::of(simd, array, second, form)) {
  const std::int64_t part = detail::round_up(array.shape[2], kGroup) * simd.lanes;
  const int parts = form == InputForm::interleaved ? parts_of(array.type) : 2;
  result_ = scratch.take<T>(parts * part);
  parts_ = scratch.take<T>(form == InputForm::interleaved ? 0 : 2 * kBinsTogether * simd.lanes);
  staging_ = scratch.take<T>(polar_ ? polar_->stride() * simd.lanes : parts_of(array.type) * part);
}

template <class T>
Vectors<T> TileReader<T>::read(const Tile& tile) {
  const int count = static_cast<int>(array_.shape[2]);
  if (form_ == InputForm::interleaved) {
    load(array_, tile, 0, count, result_);
    return {result_, count * parts_of(array_.type)};
  }
  if (polar_) {
    simd_.gather(polar_->read(tile, staging_).data(), 2 * count, 0, {2 * count}, result_);
    return {result_, 2 * count};
  }
  const int lanes = simd_.lanes;
  T* const second = parts_ + kBinsTogether * lanes;
  upcoming_.spread_over(detail::ceil_div(count, kBinsTogether));
  for (int first = 0; first < count; first += kBinsTogether) {
    const int bins = std::min(count - first, kBinsTogether);
    T* const result = result_ + 2 * first * lanes;
    load(array_, tile, first, bins, parts_);
    load(*second_, tile, first, bins, second);
    upcoming_.step();
    if (form_ == InputForm::split) {
      simd_.write(parts_, {bins, lanes, lanes, 2 * lanes}, data_type_of<T>(), result);
      simd_.write(second, {bins, lanes, lanes, 2 * lanes}, data_type_of<T>(), result + lanes);
    } else {
      simd_.from_polar(parts_, second, bins, {form_ == InputForm::log_polar}, result);
    }
  }
  upcoming_.clear();
  return {result_, 2 * count};
}

template <class T>
Prefetcher* TileReader<T>::prefetcher() {
  return form_ != InputForm::interleaved && !polar_ && array_.shape[2] > kBinsTogether ? &upcoming_
                                                                                       : nullptr;
}

template <class T>
void TileReader<T>::load(const ConstView& array, const Tile& tile, int first, int count,
                         T* values) const {
  const int lanes = simd_.lanes;
  const int parts = parts_of(array.type);
  const int width = count * parts;
  if (array.strides[1] == 1 && tile.frames == lanes) {
    if (holds<T>(array.type)) {
      simd_.load_runs(element<T>(array, tile.clip, tile.first, first), array.strides[2] * parts,
                      count, parts, values);
      return;
    }
    for (int bin = 0; bin < count; ++bin) {
      simd_.read(element(array, tile.clip, tile.first, first + bin), array.type, 1, lanes,
                 values + bin * lanes);
    }
    return;
  }
  std::array<const T*, kMaxLanes> sources = {};
  const int used = tile.used_lanes();
  for (int lane = 0; lane < used; ++lane) {
    const void* frame =
        element(array, tile.clip + lane / tile.frames, tile.first + lane % tile.frames, first);
    T* staged = staging_ + lane * width;
    sources[lane] = staged;
    if (holds<T>(array.type) && array.strides[2] == 1) {
      sources[lane] = static_cast<const T*>(frame);
    } else if (parts == 1) {
      simd_.read(frame, array.type, array.strides[2], count, staged);
    } else {
      for (int bin = 0; bin < count; ++bin) {
        std::copy_n(static_cast<const T*>(frame) + 2 * bin * array.strides[2], 2, staged + 2 * bin);
      }
    }
  }
  std::fill(sources.begin() + used, sources.end(), sources[0]);
  simd_.gather(sources.data(), width, 0, {width}, values);
}

template <class T>
Vectors<T> LongTileReader<T>::read(const Tile& tile) {
  const int lanes = simd_.lanes;
  const int parts = parts_of(array_.type);
  const int vectors = detail::ceil_div(tile.frames, lanes);
  T* const scalars = parts == 2 ? pairs_ : values_;
  simd_.read(element(array_, tile.clip, tile.first, 0), array_.type, array_.strides[1],
             tile.frames * parts, scalars);
  for (int spare = tile.frames * parts; spare < vectors * lanes * parts; ++spare) {
    scalars[spare] = scalars[spare - parts];
  }
  if (parts == 2) {
    simd_.load_runs(pairs_, 2 * lanes, vectors, 2, values_);
  }
  return {values_, vectors * parts};
}

template class TileReader<float>;
template class TileReader<double>;
template class LongTileReader<float>;
template class LongTileReader<double>;

}  // namespace hopsize::cpu
