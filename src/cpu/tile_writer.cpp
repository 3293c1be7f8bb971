#include "cpu/tile_writer.hpp"

#include <algorithm>
#include <array>

#include "cpu/arrays.hpp"

namespace hopsize::cpu {

void prefetch_frames(const ConstView& array, std::int64_t clip, const Range& frames,
                     Prefetcher& prefetcher) {
  const int size = size_of(array.type);
  if (frames.size() == 0 || (array.strides[2] == 1 && array.strides[1] == array.shape[2] &&
                             frames.size() * array.shape[2] * size <= Prefetcher::kShortBurst)) {
    return;
  }
  const void* first = element(array, clip, frames.begin, 0);
  if (array.strides[1] == 1) {
    prefetcher.add(first, array.shape[2], frames.size() * size, array.strides[2] * size);
  } else if (array.strides[2] == 1) {
    prefetcher.add(first, frames.size(), array.shape[2] * size, array.strides[1] * size);
  }
}

template <class T>
TileWriter<T>::TileWriter(const Simd<T>& simd, const View& out, Scratch& scratch)
    : simd_(simd),
      out_(out),
      parts_(parts_of(out.type)),
      width_(static_cast<int>(out.shape[2]) * parts_),
      staging_(scratch.take<T>(width_ * simd.lanes)) {}

template <class T>
void TileWriter<T>::prefetch(const Tile& tile, Prefetcher& prefetcher) const {
  prefetch_frames(out_, tile.clip, {tile.first, tile.first + tile.frames}, prefetcher);
}

template <class T>
void TileWriter<T>::write(const Tile& tile, const T* values) const {
  if (frames_are_contiguous(out_)) {
    write_by_value(tile, values);
  } else {
    write_by_frame(tile, values);
  }
}

template <class T>
Outlet<T> TileWriter<T>::outlet(const Tile& tile) const {
  if (!holds<T>(out_.type) || !frames_are_contiguous(out_) || tile.frames != simd_.lanes) {
    return {};
  }
  return {element<T>(out_, tile.clip, tile.first, 0), out_.strides[2]};
}

template <class T>
bool TileWriter<T>::takes_whole_frames() const {
  return holds<T>(out_.type) && !frames_are_contiguous(out_);
}

template <class T>
std::array<T*, kMaxLanes> TileWriter<T>::targets(const Tile& tile) const {
  const bool direct = holds<T>(out_.type);
  if (direct && tile.frames == simd_.lanes) {
    return runs_from(element<T>(out_, tile.clip, tile.first, 0), out_.strides[1] * parts_,
                     tile.frames);
  }
  std::array<T*, kMaxLanes> targets = runs_from(staging_, width_, simd_.lanes);
  for (int clip = 0; direct && clip < tile.clips; ++clip) {
    T* first = element<T>(out_, tile.clip + clip, tile.first, 0);
    for (int frame = 0; frame < tile.frames; ++frame) {
      targets[clip * tile.frames + frame] = first + frame * out_.strides[1] * parts_;
    }
  }
  return targets;
}

template <class T>
void TileWriter<T>::write_by_frame(const Tile& tile, const T* values) const {
  const std::array<T*, kMaxLanes> rows = targets(tile);
  simd_.scatter(values, width_, rows.data());
  for (int clip = 0; !holds<T>(out_.type) && clip < tile.clips; ++clip) {
    simd_.write(rows[clip * tile.frames], {tile.frames, width_, width_, out_.strides[1] * parts_},
                out_.type, element(out_, tile.clip + clip, tile.first, 0));
  }
}

template <class T>
void TileWriter<T>::write_by_value(const Tile& tile, const T* values) const {
  const int lanes = simd_.lanes;
  if (parts_ == 2) {
    simd_.interleave(values, width_ / 2, staging_);
    values = staging_;
  }
  const Block block{out_.shape[2], tile.frames * parts_, lanes * parts_, out_.strides[2] * parts_};
  for (int clip = 0; clip < tile.clips; ++clip) {
    simd_.write(values + clip * block.count, block, out_.type,
                element(out_, tile.clip + clip, tile.first, 0));
  }
}

template <class T>
void TileWriter<T>::fill(std::int64_t clip, const Range& frames, T value) const {
  if (frames.size() == 0) {
    return;
  }
  constexpr std::int64_t kElements = 256;
  std::array<T, 2 * kElements> values;
  values.fill(value);
  const Block block = block_of(out_, frames.size());
  auto* corner = element<std::byte>(out_, clip, frames.begin, 0);
  for (std::int64_t done = 0; done < block.count; done += kElements) {
    const std::int64_t count = std::min(kElements, block.count - done);
    simd_.write(values.data(), {block.rows, count * parts_, 0, block.to_stride * parts_}, out_.type,
                corner + done * size_of(out_.type));
  }
}

template class TileWriter<float>;
template class TileWriter<double>;

}  // namespace hopsize::cpu
