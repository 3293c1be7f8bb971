#pragma once

// Rows whose length has a large prime factor, each as a Bluestein convolution of its own. Where one
// convolution of the whole frame would outgrow shared memory, these still fit.

#include <functional>

#include "gpu/kernels/row_pass.hpp"

namespace hopsize::gpu {

/// In place, from what the column pass gives to bins in order, or back. Ends in a barrier.
void transform_by_convolution(Group& group, const Lines& lines, bool inverts,
                              const SlotFilter& is_live);

/// One of those bins in the one-sided spectrum.
struct RowBin {
  Int slot;
  Int bin;
  /// It is the conjugate of that bin, which another cell may hold too.
  Bool is_mirrored;
  Bool is_repeated;
  /// It is DC or Nyquist.
  Bool is_real;
  Floats re;
  Floats im;
};

/// Consecutive threads take consecutive lines, which hold consecutive bins.
void for_each_row_bin(Group& group, const Lines& lines,
                      const std::function<void(const RowBin&)>& body);

}  // namespace hopsize::gpu
