#pragma once

// Small DFTs as straight-line programs. The algorithm runs once on symbols, at compile time for
// the SIMD engine and at plan time for the GPU builder, and both replay what it recorded.

#include <array>
#include <numeric>

#include "plan/butterfly_terms.hpp"

namespace hopsize::detail {

enum class ButterflyKind {
  /// X[k] = sum of x[j] exp(-2 pi i j k / size). Swap real and imaginary parts for the inverse.
  complex,
  /// The same of real inputs, for k up to size / 2.
  real_forward,
  /// From those bins to `size` times the real inputs; ignores DC's and Nyquist's imaginary parts.
  real_inverse,
};

namespace butterfly {

constexpr Signal dft(Recorder& record, const Signal& x);

constexpr int smallest_prime_factor(int n) {
  int factor = 2;
  while (n % factor != 0) {
    ++factor;
  }
  return factor;
}

/// Pairs x[j] with x[n - j], so that bins k and n - k share their cosine and sine sums.
constexpr Signal odd_prime_dft(Recorder& record, const Signal& x) {
  const int n = x.size;
  Signal sums{n};
  Signal differences{n};
  Signal result{n};
  result[0] = x[0];
  for (int j = 1; j <= n / 2; ++j) {
    sums[j] = record.add(x[j], x[n - j]);
    differences[j] = record.add(x[j], x[n - j] * -1);
    result[0] = record.add(result[0], sums[j]);
  }
  for (int k = 1; k <= n / 2; ++k) {
    ComplexTerm even = x[0];
    ComplexTerm odd;
    for (int j = 1; j <= n / 2; ++j) {
      const Rotation root = unit_root(j * k, n);
      even = record.add(even, sums[j] * root.re);
      odd = record.add(odd, differences[j] * root.im);
    }
    result[k] = record.add(even, times_i(odd));
    result[n - k] = record.add(even, times_i(odd) * -1);
  }
  return result;
}

/// The size of the last stage: coprime to the rest if possible, since that needs no twiddles.
constexpr int last_stage_size(int n) {
  const int prime = smallest_prime_factor(n);
  int prime_power = prime;
  while (n % (prime_power * prime) == 0) {
    prime_power *= prime;
  }
  if (prime_power < n) {
    return prime_power;
  }
  return prime == 2 && n >= 16 ? 4 : prime;
}

/// Cooley-Tukey, or Good-Thomas for coprime factors. Real input computes half and mirrors it.
constexpr Signal composite_dft(Recorder& record, const Signal& x) {
  const int n = x.size;
  const int columns = last_stage_size(n);
  const int rows = n / columns;
  const bool coprime = std::gcd(rows, columns) == 1;
  bool real = true;
  Signal first_stage{n};
  for (int column = 0; column < columns; ++column) {
    Signal part{rows};
    for (int row = 0; row < rows; ++row) {
      part[row] = x[(row * columns + column * (coprime ? rows : 1)) % n];
      real = real && part[row].im.scale == 0;
    }
    part = dft(record, part);
    std::copy(part.begin(), part.end(), &first_stage[column * rows]);
  }
  Signal result{n};
  for (int row = 0; row < (real ? rows / 2 + 1 : rows); ++row) {
    Signal part{columns};
    for (int column = 0; column < columns; ++column) {
      part[column] =
          record.rotate(first_stage[column * rows + row], unit_root(coprime ? 0 : row * column, n));
    }
    part = dft(record, part);
    for (int k = row; k < n; k += rows) {
      result[k] = part[coprime ? k % columns : k / rows];
      if (real && k > 0) {
        result[n - k] = 2 * k == n ? result[k] : conjugate(result[k]);
      }
    }
  }
  return result;
}

constexpr Signal dft(Recorder& record, const Signal& x) {
  const int n = x.size;
  if (n == 1) {
    return x;
  }
  if (n == 2) {
    return {2, {record.add(x[0], x[1]), record.add(x[0], x[1] * -1)}};
  }
  return smallest_prime_factor(n) == n ? odd_prime_dft(record, x) : composite_dft(record, x);
}

constexpr Signal forward(Recorder& record, int size, bool real) {
  Signal x{size};
  for (int j = 0; j < size; ++j) {
    x[j] = {input_term(2 * j), real ? Term{} : input_term(2 * j + 1)};
  }
  Signal bins = dft(record, x);
  bins.size = real ? size / 2 + 1 : size;
  return bins;
}

/// The transpose of the forward program, each mirrored bin counting twice.
constexpr Signal real_inverse(Recorder& record, int size) {
  Recorder analysis(size);
  const Signal bins = forward(analysis, size, true);
  std::array<Term, kMaxButterflySteps> adjoint = {};
  const auto accumulate = [&](int slot, Term term) {
    adjoint[slot] = record.add(adjoint[slot], term);
  };
  for (int k = 0; k <= size / 2; ++k) {
    const double weight = k == 0 || 2 * k == size ? 1 : 2;
    accumulate(bins[k].re.slot, input_term(2 * k) * (weight * bins[k].re.scale));
    accumulate(bins[k].im.slot, input_term(2 * k + 1) * (weight * bins[k].im.scale));
  }
  for (int index = analysis.steps.size - 1; index >= 0; --index) {
    const ButterflyStep step = analysis.steps[index];
    accumulate(step.a, adjoint[step.target]);
    accumulate(step.b, adjoint[step.target] * step.factor);
  }
  Signal x{size};
  for (int j = 0; j < size; ++j) {
    const int slot = 2 * j;
    x[j].re = adjoint[slot];
  }
  return x;
}

}  // namespace butterfly

/// Each input is loaded just before its first use and each output stored as soon as it is
/// complete, which keeps few values alive. Every load comes before every store.
/// The size is at most kMaxButterflySize. A prime factor p takes p steps for each complex value.
constexpr Butterfly make_butterfly(int size, ButterflyKind kind) {
  butterfly::Recorder record(size);
  const butterfly::Signal outputs =
      kind == ButterflyKind::real_inverse
          ? butterfly::real_inverse(record, size)
          : butterfly::forward(record, size, kind == ButterflyKind::real_forward);
  return record.schedule(outputs);
}

}  // namespace hopsize::detail
