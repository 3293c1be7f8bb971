#include "gpu/kernels/prime_dft.hpp"

#include <algorithm>
#include <functional>

#include "gpu/kernels/small_dft.hpp"
#include "plan/factorization.hpp"

namespace hopsize::gpu {
namespace {

using detail::twiddle;
/// Defined for twice as many places as there are values.
using Wave = std::function<double(int place)>;

Complex constant(std::complex<double> z) { return {literal(z.real()), literal(z.imag())}; }

/// The sum of wave(j) * twiddle(j * frequency, turn) over `count` places.
std::complex<double> bin_of(const Wave& wave, int count, int frequency, int turn) {
  std::complex<double> sum = 0;
  for (int j = 0; j < count; ++j) {
    sum += wave(j) * twiddle(j * frequency, turn);
  }
  return sum;
}

/// Both give, for every m, the sum of values[n] * wave(n + m).
std::vector<Float> correlate_periodic(std::span<const Float> values, const Wave& wave) {
  const int count = static_cast<int>(values.size());
  std::vector<Complex> bins = real_dft(values, std::vector<Float>(count, 1));
  for (int k = 0; k < std::ssize(bins); ++k) {
    bins[k] = conjugate(bins[k]) * constant(bin_of(wave, count, k, count) / (1.0 * count));
  }
  return inverse_real_dft(bins, count);
}

std::vector<Float> correlate_alternating(std::span<const Float> values, const Wave& wave) {
  const int count = static_cast<int>(values.size());
  if (count % 2 == 1) {
    const auto flipped = [](std::vector<Float> terms) {
      for (std::size_t n = 1; n < terms.size(); n += 2) {
        terms[n] = -terms[n];
      }
      return terms;
    };
    return flipped(correlate_periodic(flipped({values.begin(), values.end()}),
                                      [&](int j) { return j % 2 == 0 ? wave(j) : -wave(j); }));
  }
  // Its spectrum lies at odd multiples of half a bin, where the two halves are a quarter turn
  // apart.
  const int half = count / 2;
  std::vector<Complex> pairs(half);
  for (int n = 0; n < half; ++n) {
    pairs[n] = Complex{values[n], -values[n + half]} * constant(twiddle(n, 2 * count));
  }
  pairs = dft(pairs);
  for (int k = 0; k < half; ++k) {
    pairs[k] = pairs[k] * constant(bin_of(wave, count, -4 * k - 1, 2 * count) / (1.0 * half));
  }
  pairs = dft(pairs);
  std::vector<Float> sums(count);
  for (int m = 0; m < half; ++m) {
    const Complex pair = pairs[m] * constant(twiddle(m, 2 * count));
    sums[m] = pair.re;
    sums[m + half] = pair.im;
  }
  return sums;
}

/// For k from 1 to p / 2, the sums over such j of re[j] * cos and of im[j] * -sin of 2 pi j k / p.
/// Place 0 adds its real part to each, and gets the sum of them all.
std::vector<Complex> cosine_and_sine_sums(std::span<const Complex> halves) {
  const int count = static_cast<int>(halves.size()) - 1;
  const int prime = 2 * count + 1;
  const std::vector<int> powers = detail::generator_powers(prime);
  const auto folded = [&](int n) { return std::min(powers[n], prime - powers[n]); };
  const auto signed_as = [&](int n, Float x) { return powers[n] <= count ? x : -x; };
  std::vector<Float> evens(count);
  std::vector<Float> odds(count);
  for (int n = 0; n < count; ++n) {
    evens[n] = halves[folded(n)].re;
    odds[n] = signed_as(n, halves[folded(n)].im);
  }
  std::vector<Complex> sums(count + 1);
  sums[0].re = halves[0].re + sum_of(evens);
  evens = correlate_periodic(evens, [&](int j) { return twiddle(powers[j], prime).real(); });
  odds = correlate_alternating(odds, [&](int j) { return twiddle(powers[j], prime).imag(); });
  for (int m = 0; m < count; ++m) {
    sums[folded(m)] = {evens[m] + halves[0].re, signed_as(m, odds[m])};
  }
  return sums;
}

}  // namespace

std::vector<Complex> real_prime_dft(std::span<const Float> x) {
  std::vector<Complex> halves = {{x[0], 0}};
  for (std::size_t j = 1; 2 * j < x.size(); ++j) {
    halves.push_back({x[j] + x[x.size() - j], x[j] - x[x.size() - j]});
  }
  return cosine_and_sine_sums(halves);
}

std::vector<Float> inverse_real_prime_dft(std::span<const Complex> bins) {
  std::vector<Complex> halves(bins.begin(), bins.end());
  halves[0].re = halves[0].re * 0.5F;
  const std::vector<Complex> sums = cosine_and_sine_sums(halves);
  std::vector<Float> x(2 * bins.size() - 1);
  for (std::size_t j = 0; j < bins.size(); ++j) {
    x[j] = (sums[j].re + sums[j].im) * 2.0F;
    x[(x.size() - j) % x.size()] = (sums[j].re - sums[j].im) * 2.0F;
  }
  return x;
}

std::vector<Complex> prime_dft(std::span<const Complex> x) {
  std::vector<Float> part(x.size());
  std::ranges::transform(x, part.begin(), &Complex::re);
  const std::vector<Complex> of_real = real_prime_dft(part);
  std::ranges::transform(x, part.begin(), &Complex::im);
  const std::vector<Complex> of_imaginary = real_prime_dft(part);
  std::vector<Complex> bins(x.size());
  for (std::size_t k = 0; k < of_real.size(); ++k) {
    const Complex& a = of_real[k];
    const Complex& b = of_imaginary[k];
    bins[k] = {a.re - b.im, a.im + b.re};
    bins[(x.size() - k) % x.size()] = {a.re + b.im, b.re - a.im};
  }
  return bins;
}

}  // namespace hopsize::gpu
