#include "plan/window_designs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>

#include "plan/factorization.hpp"

namespace hopsize::detail {
namespace {

void scale_to_peak(std::vector<double>& values, double peak) {
  const double factor = peak / std::ranges::max(values);
  for (double& value : values) {
    value *= factor;
  }
}

/// The real parts of a DFT of any size, up to a positive factor.
std::vector<double> real_parts_of_dft(const std::vector<std::complex<double>>& x) {
  const int size = static_cast<int>(x.size());
  const Bluestein plan = make_bluestein(size, size, size, bluestein_length(size, size));
  const auto dft = [&](const auto& at) { return response_of(at, 1, plan.length, plan.length); };
  const auto spectrum = dft([&](int j) { return j < size ? x[j] * plan.chirp[j] : 0; });
  const auto sums = dft([&](int k) { return std::conj(spectrum[k] * plan.response[k]); });
  std::vector<double> parts(size);
  for (int k = 0; k < size; ++k) {
    parts[k] = (plan.chirp[k] * std::conj(sums[k])).real();
  }
  return parts;
}

}  // namespace

std::vector<double> chebyshev_window(int length, double attenuation) {
  const int order = length - 1;
  const double reach = std::cosh(std::acosh(std::pow(10, std::abs(attenuation) / 20)) / order);
  std::vector<std::complex<double>> response(length);
  for (int k = 0; k < length; ++k) {
    const double x = reach * std::cos(std::numbers::pi * k / length);
    const double polynomial = std::abs(x) <= 1 ? std::cos(order * std::acos(x))
                                               : std::cosh(order * std::acosh(std::abs(x))) *
                                                     (x < 0 && order % 2 == 1 ? -1 : 1);
    // The phase moves the peak to the middle.
    response[k] = polynomial * twiddle(-std::int64_t{k} * order, 2 * std::int64_t{length});
  }
  std::vector<double> values = real_parts_of_dft(response);
  scale_to_peak(values, 1);
  return values;
}

// It is the eigenvector of a tridiagonal matrix A's largest eigenvalue. Bisection finds the least
// shift for which shift - A is positive definite, and solving with that matrix brings it out.
std::vector<double> slepian_window(int length, double half_bandwidth) {
  const double size = length;
  const double cosine = std::cos(2 * std::numbers::pi * half_bandwidth / size);
  const auto beside = [&](int n) { return n * (size - n) / 2; };
  std::vector<double> pivots(length);
  const auto factors = [&](double shift) {
    for (int n = 0; n < length; ++n) {
      const double distance = (size - 1) / 2 - n;
      pivots[n] = shift - distance * distance * cosine -
                  (n > 0 ? beside(n) * beside(n) / pivots[n - 1] : 0);
      if (pivots[n] <= 0) {
        return false;
      }
    }
    return true;
  };
  double high = size * size;
  for (double low = -high; high - low > 1e-15 * size * size;) {
    const double middle = (low + high) / 2;
    (factors(middle) ? high : low) = middle;
  }
  factors(high);
  std::vector<double> values(length, 1);
  for (int round = 0; round < 5; ++round) {
    for (int n = 1; n < length; ++n) {
      values[n] += beside(n) * values[n - 1] / pivots[n - 1];
    }
    for (int n = length - 1; n >= 0; --n) {
      values[n] = (values[n] + (n + 1 < length ? beside(n + 1) * values[n + 1] : 0)) / pivots[n];
    }
    // An even length has no value at its peak.
    scale_to_peak(values, length % 2 == 0 ? size * size / (size * size + half_bandwidth) : 1);
  }
  return values;
}

std::vector<double> kaiser_bessel_derived_window(const std::vector<double>& kaiser) {
  std::vector<double> sums(kaiser.size());
  std::partial_sum(kaiser.begin(), kaiser.end(), sums.begin());
  std::vector<double> values(2 * (kaiser.size() - 1));
  for (std::size_t n = 0; n + 1 < kaiser.size(); ++n) {
    values[n] = values[values.size() - 1 - n] = std::sqrt(sums[n] / sums.back());
  }
  return values;
}

std::vector<double> taylor_cosines(int lobes, double attenuation, bool peaks_at_one) {
  const double a = std::acosh(std::pow(10, attenuation / 20)) / std::numbers::pi;
  const auto squared_zero = [&](int n) { return a * a + (n - 0.5) * (n - 0.5); };
  const double dilation = lobes * lobes / squared_zero(lobes);
  std::vector<double> weights = {1};
  for (int m = 1; m < lobes; ++m) {
    double weight = m % 2 == 1 ? 1 : -1;
    for (int n = 1; n < lobes; ++n) {
      weight *= (1 - m * m / (dilation * squared_zero(n))) /
                (n == m ? 1 : 1 - static_cast<double>(m * m) / (n * n));
    }
    weights.push_back(weight);
  }
  const double peak = peaks_at_one ? std::accumulate(weights.begin(), weights.end(), 0.0) : 1;
  for (double& weight : weights) {
    weight /= peak;
  }
  return weights;
}

}  // namespace hopsize::detail
