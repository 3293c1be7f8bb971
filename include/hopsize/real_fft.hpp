#pragma once

#include "hopsize/analysis.hpp"
#include "hopsize/synthesis.hpp"

namespace hopsize {

/// Which direction divides by the size, as in NumPy. With `ortho` each divides by its root.
enum class FftNorm { backward, ortho, forward };

/// The transform alone, scaled as NumPy's rfft and irfft are. Dense rows run fastest.
class HOPSIZE_API RealFft {
 public:
  explicit RealFft(int size, const Device& device = {});
  RealFft(int size, const Device& device, FftNorm norm);

  /// From {1, rows, size} to {1, rows, size/2 + 1}.
  void forward(const ConstView& signal, const View& spectra, const RunOptions& how = {}) const;
  void inverse(const ConstView& spectra, const View& signal, const RunOptions& how = {}) const;

 private:
  int size_;
  Analysis of_floats_;
  Analysis of_integers_;
  Synthesis synthesis_;
};

}  // namespace hopsize
