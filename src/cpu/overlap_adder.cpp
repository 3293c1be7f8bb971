#include "cpu/overlap_adder.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "cpu/arrays.hpp"

namespace hopsize::cpu {

template <class T>
InverseTables<T>::InverseTables(const Simd<T>& loops, const stage::FrameShape& frame_shape,
                                std::span<const double> window, bool needs_tile)
    : simd(loops),
      shape(frame_shape),
      in_frame(InFrameFft<T>::choose(simd, shape.n_fft, window, shape.window_offset,
                                     Direction::inverse, BinForm::complex, needs_tile)) {
  if (!in_frame) {
    of_tile.emplace(simd, shape.n_fft, window, shape.window_offset, Direction::inverse,
                    BinForm::complex);
  }
}

template <class T>
OverlapAdder<T>::OverlapAdder(const InverseTables<T>& tables, const Pipeline<T>& pipeline,
                              const Job& job, Scratch& scratch)
    : tables_(tables),
      job_(job),
      lanes_(tables.simd.lanes),
      hop_(tables.shape.hop),
      overhang_(tables.shape.win_length() - hop_),
      spectra_(pipeline.worker({0, 1}, job, scratch)),
      reader_prefetcher_(spectra_.prefetcher()),
      has_whole_frames_(pipeline.passes[0].steps.empty() && !job.second &&
                        job.input.strides[2] == 1),
      polar_(pipeline.passes[0].steps.empty()
                 ? PolarFrames<T>::of(tables.simd, job.input, job.second, job.form)
                 : std::nullopt),
      frames_(scratch.take<T>((polar_ ? polar_->stride() : 2 * tables.shape.bins()) * lanes_)),
      carry_(scratch.take<T>(overhang_)) {
  if (tables.in_frame) {
    in_frame_ = tables.in_frame->take_workspace(scratch);
  } else {
    workspace_ = tables.of_tile->take_workspace(scratch);
  }
  std::fill_n(carry_, overhang_, 0);
}

template <class T>
void OverlapAdder<T>::add(const Tile& tile, T* sums) {
  if (!polar_) {
    prefetch_after(tile);
  }
  tables_.in_frame ? add_frames(tile, sums) : add_tile(tile, sums);
}

template <class T>
void OverlapAdder<T>::prefetch_after(const Tile& tile) {
  const Range next = Range{0, job_.extent(tile.clip).stored}.within(
      {tile.first + tile.frames, tile.first + 2 * tile.frames});
  prefetch_frames(job_.input, tile.clip, next, prefetcher());
  if (job_.second) {
    prefetch_frames(*job_.second, tile.clip, next,
                    reader_prefetcher_ != nullptr ? *reader_prefetcher_ : prefetcher());
  }
}

template <class T>
void OverlapAdder<T>::add_tile(const Tile& tile, T* sums) {
  tables_.of_tile->inverse(spectra_.compute(tile).values.data, workspace_, frames_);
  T* window = frames_ + tables_.shape.window_offset * lanes_;
  if (overhang_ > 0) {
    tables_.simd.overlap_add(window, hop_ + overhang_, hop_, tile.frames, carry_);
  }
  tables_.simd.scatter(window, hop_, runs_from(sums, hop_, lanes_).data());
}

template <class T>
void OverlapAdder<T>::add_frames(const Tile& tile, T* sums) {
  const int width = 2 * tables_.shape.bins();
  std::array<const T*, kMaxLanes> spectra = {};
  if (has_whole_frames_) {
    spectra = runs_from(element<T>(job_.input, tile.clip, tile.first, 0), 2 * job_.input.strides[1],
                        tile.frames);
  } else if (polar_) {
    spectra = polar_->read(tile, frames_);
  } else {
    tables_.simd.scatter(spectra_.compute(tile).values.data, width,
                         runs_from(frames_, width, lanes_).data());
    spectra = runs_from<const T>(frames_, width, lanes_);
  }
  const int finished = lanes_ * hop_;
  std::copy_n(carry_, overhang_, sums);
  std::fill_n(sums + overhang_, finished, 0);
  tables_.in_frame->inverse(std::span(spectra).first(tile.frames), in_frame_, prefetcher(), hop_,
                            sums);
  std::copy_n(sums + finished, overhang_, carry_);
}

template struct InverseTables<float>;
template struct InverseTables<double>;
template class OverlapAdder<float>;
template class OverlapAdder<double>;

}  // namespace hopsize::cpu
