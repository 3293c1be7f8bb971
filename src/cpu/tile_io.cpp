#include "cpu/tile_io.hpp"

#include <algorithm>
#include <array>

#include "cpu/arrays.hpp"

namespace hopsize::cpu {

using detail::SpectraForm;

namespace {

void prefetch_frames(const ConstView& array, std::int64_t clip, const Range& frames,
                     Prefetcher& prefetcher) {
  const int size = size_of(array.type);
  if (frames.size() == 0) {
    return;
  }
  const void* first = element(array, clip, frames.begin, 0);
  if (array.strides[1] == 1) {
    prefetcher.add(first, array.shape[2], frames.size() * size, array.strides[2] * size);
  } else if (array.strides[2] == 1) {
    prefetcher.add(first, frames.size(), array.shape[2] * size, array.strides[1] * size);
  }
}

}  // namespace

template <class T>
TileWriter<T>::TileWriter(const Kernels<T>& kernels, const View& out, Scratch& scratch)
    : kernels_(kernels),
      out_(out),
      parts_(parts_of(out.type)),
      width_(static_cast<int>(out.shape[2]) * parts_),
      staging_(scratch.take<T>(width_ * kernels.lanes)) {}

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
  if (!holds<T>(out_.type) || !frames_are_contiguous(out_) || tile.frames < kernels_.lanes) {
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
  std::array<T*, kMaxLanes> targets = runs_from(staging_, width_, kernels_.lanes);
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
  kernels_.scatter(values, width_, rows.data());
  for (int clip = 0; !holds<T>(out_.type) && clip < tile.clips; ++clip) {
    kernels_.write(rows[clip * tile.frames],
                   {tile.frames, width_, width_, out_.strides[1] * parts_}, out_.type,
                   element(out_, tile.clip + clip, tile.first, 0));
  }
}

template <class T>
void TileWriter<T>::write_by_value(const Tile& tile, const T* values) const {
  const int lanes = kernels_.lanes;
  if (parts_ == 2) {
    for (int pair = 0; pair < width_ * lanes; pair += 2 * lanes) {
      for (int lane = 0; lane < lanes; ++lane) {
        staging_[pair + 2 * lane] = values[pair + lane];
        staging_[pair + 2 * lane + 1] = values[pair + lanes + lane];
      }
    }
    values = staging_;
  }
  const Block block{out_.shape[2], tile.frames * parts_, lanes * parts_, out_.strides[2] * parts_};
  for (int clip = 0; clip < tile.clips; ++clip) {
    kernels_.write(values + clip * block.count, block, out_.type,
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
    kernels_.write(values.data(), {block.rows, count * parts_, 0, block.to_stride * parts_},
                   out_.type, corner + done * size_of(out_.type));
  }
}

template <class T>
SpectraReader<T>::SpectraReader(const Kernels<T>& kernels, const detail::Spectra& spectra,
                                Scratch& scratch)
    : kernels_(kernels), spectra_(spectra), bins_(static_cast<int>(spectra.first.shape[2])) {
  const int widest = std::max(bins_, static_cast<int>(spectra.second.shape[2]));
  const int part = detail::round_up(widest, kGroup) * kernels.lanes;
  result_ = scratch.take<T>(2 * part);
  first_ = scratch.take<T>(part);
  second_ = scratch.take<T>(part);
  staging_ = scratch.take<T>(2 * part);
}

template <class T>
T* SpectraReader<T>::read(const Tile& tile) const {
  if (spectra_.form == SpectraForm::interleaved || spectra_.form == SpectraForm::gradient) {
    load(spectra_.first, tile, result_);
    return result_;
  }
  load(spectra_.first, tile, first_);
  load(spectra_.second, tile, second_);
  if (spectra_.form == SpectraForm::split) {
    const int lanes = kernels_.lanes;
    kernels_.write(first_, {bins_, lanes, lanes, 2 * lanes}, data_type_of<T>(), result_);
    kernels_.write(second_, {bins_, lanes, lanes, 2 * lanes}, data_type_of<T>(), result_ + lanes);
  } else {
    kernels_.from_polar(first_, second_, bins_, spectra_.form == SpectraForm::log_polar, result_);
  }
  return result_;
}

template <class T>
const T* SpectraReader<T>::read_second(const Tile& tile) const {
  load(spectra_.second, tile, second_);
  return second_;
}

template <class T>
bool SpectraReader<T>::has_whole_frames() const {
  return spectra_.form == SpectraForm::interleaved && holds<T>(spectra_.first.type) &&
         spectra_.first.strides[2] == 1;
}

template <class T>
void SpectraReader<T>::prefetch_after(const Tile& tile, Prefetcher& prefetcher) const {
  const Range next = Range{0, spectra_.first.shape[1]}.within(
      {tile.first + tile.frames, tile.first + 2 * tile.frames});
  prefetch_frames(spectra_.first, tile.clip, next, prefetcher);
  if (spectra_.form != SpectraForm::interleaved) {
    prefetch_frames(spectra_.second, tile.clip, next, prefetcher);
  }
}

template <class T>
void SpectraReader<T>::load(const ConstView& array, const Tile& tile, T* values) const {
  const int lanes = kernels_.lanes;
  const int count = static_cast<int>(array.shape[2]);
  const int parts = parts_of(array.type);
  const int width = count * parts;
  if (array.strides[1] == 1 && tile.frames == lanes) {
    if (holds<T>(array.type)) {
      kernels_.load_runs(element<T>(array, tile.clip, tile.first, 0), array.strides[2] * parts,
                         count, parts, values);
      return;
    }
    for (int bin = 0; bin < count; ++bin) {
      kernels_.read(element(array, tile.clip, tile.first, bin), array.type, 1, lanes,
                    values + bin * lanes);
    }
    return;
  }
  std::array<const T*, kMaxLanes> sources = {};
  const int used = tile.used_lanes();
  for (int lane = 0; lane < used; ++lane) {
    const void* frame =
        element(array, tile.clip + lane / tile.frames, tile.first + lane % tile.frames, 0);
    T* staged = staging_ + lane * width;
    sources[lane] = staged;
    if (holds<T>(array.type) && array.strides[2] == 1) {
      sources[lane] = static_cast<const T*>(frame);
    } else if (parts == 1) {
      kernels_.read(frame, array.type, array.strides[2], count, staged);
    } else {
      for (int bin = 0; bin < count; ++bin) {
        std::copy_n(static_cast<const T*>(frame) + 2 * bin * array.strides[2], 2, staged + 2 * bin);
      }
    }
  }
  std::fill(sources.begin() + used, sources.end(), sources[0]);
  kernels_.gather(sources.data(), width, 0, {width}, values);
}

template class TileWriter<float>;
template class TileWriter<double>;
template class SpectraReader<float>;
template class SpectraReader<double>;

}  // namespace hopsize::cpu
