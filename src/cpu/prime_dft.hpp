#pragma once

#include <vector>

#include "cpu/row_fft.hpp"

namespace hopsize::cpu {

/// Rader's DFT of a prime size p. In the order of a generator's powers, values 1 to p - 1 are a
/// cyclic convolution: of length p - 1 if that is smooth, else of twice that, with zeros.
template <class T>
class PrimeDft {
 public:
  /// Its values will lie `stride` scalars apart.
  PrimeDft(const Simd<T>& simd, int prime, int stride);

  /// In the unit of `pass_cost`.
  static double cost(const Simd<T>& simd, int prime);

  /// As ComplexRadix::twiddled.
  void twiddled(const Split<T>& row, int blocks, int span, const T* twiddles) const;

 private:
  void transform(const Split<T>& values, const Split<T>& row, const Split<T>& spectrum) const;

  const Simd<T>& simd_;
  int prime_;
  RowFft<T> fft_;
  std::vector<T> response_;
  std::vector<int> sources_;
  /// For each position of the convolution. What is not wanted lands on value 0, before its turn.
  std::vector<int> targets_;
  std::vector<T> ones_;
};

}  // namespace hopsize::cpu
