#include "cpu/overlap_adder.hpp"

#include <algorithm>
#include <array>

#include "cpu/arrays.hpp"

namespace hopsize::cpu {

template <class T>
InverseTables<T>::InverseTables(const Kernels<T>& simd, const detail::SynthesisPlan& synthesis,
                                std::span<const double> window)
    : kernels(simd), plan(synthesis) {
  if (InFrameFft<T>::suits(kernels, plan.n_fft, plan.gradient.has_value())) {
    in_frame.emplace(kernels, plan.n_fft, window, plan.window_offset, Direction::inverse,
                     BinForm::complex);
  } else {
    of_tile.emplace(kernels, plan.n_fft, window, plan.window_offset, Direction::inverse,
                    BinForm::complex);
  }
  if (plan.gradient) {
    gradient.emplace(kernels, plan);
  }
}

template <class T>
OverlapAdder<T>::OverlapAdder(const InverseTables<T>& tables, const detail::Spectra& spectra,
                              Scratch& scratch)
    : tables_(tables),
      spectra_(spectra),
      lanes_(tables.kernels.lanes),
      hop_(tables.plan.hop),
      overhang_(tables.plan.win_length() - hop_),
      reader_(tables.kernels, spectra, scratch),
      frames_(scratch.take<T>(2 * tables.plan.bins() * lanes_)),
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
  reader_.prefetch_after(tile, prefetcher());
  tables_.in_frame ? add_frames(tile, sums) : add_tile(tile, sums);
}

template <class T>
T* OverlapAdder<T>::bins(const Tile& tile) const {
  T* values = reader_.read(tile);
  if (tables_.gradient) {
    tables_.gradient->apply(reader_, tile, values);
  }
  return values;
}

template <class T>
void OverlapAdder<T>::add_tile(const Tile& tile, T* sums) {
  tables_.of_tile->inverse(bins(tile), workspace_, frames_);
  T* window = frames_ + tables_.plan.window_offset * lanes_;
  if (overhang_ > 0) {
    tables_.kernels.overlap_add(window, hop_ + overhang_, hop_, tile.frames, carry_);
  }
  tables_.kernels.scatter(window, hop_, runs_from(sums, hop_, lanes_).data());
}

template <class T>
void OverlapAdder<T>::add_frames(const Tile& tile, T* sums) {
  const int width = 2 * tables_.plan.bins();
  std::array<const T*, kMaxLanes> spectra = {};
  if (reader_.has_whole_frames()) {
    spectra = runs_from(element<T>(spectra_.first, tile.clip, tile.first, 0),
                        2 * spectra_.first.strides[1], tile.frames);
  } else {
    tables_.kernels.scatter(bins(tile), width, runs_from(frames_, width, lanes_).data());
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
