#pragma once

#include "gpu/kernels/row_pass.hpp"

namespace hopsize::gpu {

/// Where one output of the last row pass lies in the one-sided spectrum.
struct FoldedBin {
  Int bin;
  /// It is the conjugate of that bin.
  Bool is_mirrored;
  /// It is DC or Nyquist.
  Bool is_real;
};

inline FoldedBin fold_bin(const RowButterfly& butterfly, int t, int radix, int n_fft) {
  const int spacing = n_fft / radix;
  const int base = t * spacing;
  const Int first = butterfly.first_bin();
  const Bool below_half = 2 * (base + spacing - 1) <= n_fft ? Bool(true)
                          : 2 * base > n_fft                ? Bool(false)
                                                            : first <= n_fft / 2 - base;
  const bool may_be_nyquist = n_fft % 2 == 0 && base <= n_fft / 2 && n_fft / 2 < base + spacing;
  const Bool is_dc = t == 0 ? equal(first, 0) : Bool(false);
  return {select(below_half, first + base, -first + (n_fft - base)), !below_half,
          is_dc || (may_be_nyquist ? equal(first, n_fft / 2 - base) : Bool(false))};
}

}  // namespace hopsize::gpu
