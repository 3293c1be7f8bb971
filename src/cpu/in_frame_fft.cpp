#include "cpu/in_frame_fft.hpp"

#include "cpu/in_frame_chirp.hpp"
#include "cpu/in_frame_rows.hpp"

namespace hopsize::cpu {

template <class T>
auto InFrameFft<T>::choose(const Simd<T>& simd, int size, std::span<const double> window,
                           int offset, Direction direction, BinForm form, bool needs_tile)
    -> std::shared_ptr<const InFrameFft> {
  const bool writes_pairs = direction == Direction::forward && form == BinForm::complex;
  if (InFrameRows<T>::suits(simd, size, needs_tile, writes_pairs)) {
    return std::make_shared<InFrameRows<T>>(simd, size, window, offset, direction, form);
  }
  if (InFrameChirp<T>::cost(simd, size) < FrameFft<T>::cost(simd, size)) {
    return std::make_shared<InFrameChirp<T>>(simd, size, window, offset, direction, form);
  }
  return nullptr;
}

template class InFrameFft<float>;
template class InFrameFft<double>;

}  // namespace hopsize::cpu
