#pragma once

#include <algorithm>
#include <complex>
#include <memory>
#include <vector>

#include "base/system.hpp"
#include "cpu/schedule.hpp"
#include "cpu/simd.hpp"

namespace hopsize::cpu {

/// Appends a factor as the loops read it.
template <class T>
void append(std::vector<T>& table, std::complex<double> factor) {
  table.push_back(static_cast<T>(factor.real()));
  table.push_back(static_cast<T>(factor.imag()));
}

/// An odd count of vectors, so that rows this far apart fall in different cache sets. A pass puts
/// all of a long row's values in one set, so its two parts must lie whole lines apart.
constexpr int padded(int vectors) { return (vectors | 1) + (vectors >= 256 ? 10 : 0); }

/// The estimated time that a pass of this radix spends on each scalar, in no particular unit.
double pass_cost(int radix, bool complex, int registers);

template <class T>
class PrimeDft;

/// A complex FFT of any size on contiguous vectors. The passes work in place and leave the
/// bins out of order; the last one sends each to where a table says.
template <class T>
class RowFft {
 public:
  RowFft() = default;
  RowFft(const Simd<T>& simd, int size);

  /// The sum of `pass_cost` over the passes for this size.
  static double cost(const Simd<T>& simd, int size);

  [[nodiscard]] int size() const { return size_; }
  /// The bin that each entry of a Destination's tables stands for.
  [[nodiscard]] const std::vector<int>& bins() const { return bins_; }
  [[nodiscard]] Split<T> take_row(Scratch& scratch) const;

  /// Overwrites the row.
  void run(const Split<T>& row, const Destination<T>& to) const {
    const Pass& last = passes_.back();
    for (const Pass* pass = passes_.data(); pass != &last; ++pass) {
      if (pass->radix != nullptr) [[likely]] {
        pass->radix->twiddled(row, pass->blocks, pass->span, pass->twiddles.data());
      } else {
        run_prime(*pass, row);
      }
    }
    finish(row, last.blocks, last.radix->size * lanes_, to);
  }
  /// How many rows `run_together` should take: short ones cost less than their calls.
  [[nodiscard]] int rows_together() const {
    return passes_.size() == 1 ? std::max(32 / size_, 1) : 1;
  }
  /// At most that many, `stride` apart. The Destination's tables run on from row to row.
  void run_together(const Split<T>& first, int rows, std::ptrdiff_t stride,
                    const Destination<T>& to) const {
    rows == 1 ? run(first, to) : finish(first, rows, stride, to);
  }
  /// Leaves the bins in order in another row.
  void run(const Split<T>& row, const Split<T>& to) const {
    run(row, Destination<T>{to.re, to.im, offsets_in_order_.data(), ones_.data()});
  }

 private:
  struct Pass {
    const ComplexRadix<T>* radix = nullptr;
    std::shared_ptr<const PrimeDft<T>> prime = nullptr;
    int blocks = 0;
    int span = 0;
    std::vector<T> twiddles = {};
  };

  void finish(const Split<T>& first, int butterflies, std::ptrdiff_t stride,
              const Destination<T>& to) const {
    const ComplexRadix<T>& radix = *passes_.back().radix;
    (to.im == nullptr ? radix.to_power : radix.to_bins)(first, butterflies, stride, to);
  }
  HOPSIZE_NOINLINE static void run_prime(const Pass& pass, const Split<T>& row);

  int size_ = 0;
  int lanes_ = 0;
  /// Those of primes that have no butterfly come first.
  std::vector<Pass> passes_;
  std::vector<int> bins_;
  std::vector<int> offsets_in_order_;
  std::vector<T> ones_;
};

}  // namespace hopsize::cpu
