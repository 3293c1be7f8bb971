#include "hopsize/real_fft.hpp"

#include "api/arrays.hpp"
#include "plan/checks.hpp"
#include "plan/plans.hpp"

namespace hopsize {
namespace {

int checked_size(int size) {
  detail::require_between("the FFT size", size, 2, detail::kMaxFftSize);
  return size;
}

void check_shapes(const ConstView& signal, const ConstView& spectra, int size) {
  detail::require_addressable("signal", signal);
  detail::require_addressable("spectra", spectra);
  detail::require_shape("signal", signal.shape, {1, signal.shape[1], size});
  detail::require_shape("spectra", spectra.shape, {1, signal.shape[1], size / 2 + 1});
}

// Engines work on many frames of one clip at a time, so rows that follow each other run fastest
// as the frames of one long clip. Other rows are clips of one frame each.
bool rows_follow_each_other(const ConstView& signal) {
  return signal.strides[1] == signal.shape[2] * signal.strides[2];
}

template <class Array>
Array as_one_clip(Array signal) {
  signal.shape = {1, 1, signal.shape[1] * signal.shape[2]};
  return signal;
}

template <class Array>
Array as_clips_of_one_frame(Array spectra) {
  spectra.shape = {spectra.shape[1], 1, spectra.shape[2]};
  spectra.strides[0] = spectra.strides[1];
  return spectra;
}

}  // namespace

RealFft::RealFft(int size, const Device& device) : RealFft(size, device, FftNorm::backward) {}

RealFft::RealFft(int size, const Device& device, FftNorm norm)
    : size_(checked_size(size)),
      of_floats_(detail::plain_transform(size, DataType::float32, norm), device),
      of_integers_(detail::plain_transform(size, DataType::int16, norm), device),
      synthesis_(detail::plain_inverse(size, norm), device) {}

void RealFft::forward(const ConstView& signal, const View& spectra, const RunOptions& how) const {
  check_shapes(signal, spectra, size_);
  const Analysis& analysis = signal.type == DataType::int16 ? of_integers_ : of_floats_;
  if (rows_follow_each_other(signal)) {
    analysis.run(as_one_clip(signal), spectra, {}, how);
  } else {
    analysis.run(signal, as_clips_of_one_frame(spectra), {}, how);
  }
}

void RealFft::inverse(const ConstView& spectra, const View& signal, const RunOptions& how) const {
  check_shapes(signal, spectra, size_);
  if (rows_follow_each_other(signal)) {
    synthesis_.run(spectra, as_one_clip(signal), how);
  } else {
    synthesis_.run(as_clips_of_one_frame(spectra), signal, how);
  }
}

}  // namespace hopsize
