#include "plan/factorization.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/arithmetic.hpp"
#include "plan/butterfly.hpp"

namespace hopsize::detail {
namespace {

using Complex = std::complex<double>;

bool has_only_primes_up_to(int size, int largest) {
  for (int factor = 2; factor <= largest; ++factor) {
    while (size % factor == 0) {
      size /= factor;
    }
  }
  return size == 1;
}

/// Fewer passes first; then the smaller sum, which is the more even split.
std::pair<std::size_t, int> cost(const std::vector<int>& factors) {
  return {factors.size(), std::accumulate(factors.begin(), factors.end(), 0)};
}

void search(int rest, std::span<const int> radices, std::vector<int>& chosen,
            std::vector<int>& best) {
  if (!best.empty() && cost(chosen) >= cost(best)) {
    return;
  }
  if (rest == 1) {
    best = chosen;
    return;
  }
  for (std::size_t index = 0; index < radices.size(); ++index) {
    if (rest % radices[index] == 0) {
      chosen.push_back(radices[index]);
      search(rest / radices[index], radices.subspan(index), chosen, best);
      chosen.pop_back();
    }
  }
}

/// Stockham's FFT in double precision, for tables.
std::vector<Complex> table_dft(std::vector<Complex> x) {
  const int size = static_cast<int>(x.size());
  std::vector<Complex> roots(size);
  for (int k = 0; k < size; ++k) {
    roots[k] = twiddle(k, size);
  }
  std::vector<Complex> next(size);
  for (int done = 1; done < size; x.swap(next)) {
    const int radix = butterfly::smallest_prime_factor(size / done);
    const int rest = size / (done * radix);
    for (int k = 0; k < done * radix; ++k) {
      for (int j = 0; j < rest; ++j) {
        Complex sum = 0;
        for (int t = 0; t < radix; ++t) {
          sum += x[(k % done * radix + t) * rest + j] * roots[k * t * rest % size];
        }
        next[k * rest + j] = sum;
      }
    }
    done *= radix;
  }
  return x;
}

}  // namespace

bool is_smooth(int size) { return has_only_primes_up_to(size, kLargestPrimeRadix); }

std::vector<int> prime_factors(int size) {
  std::vector<int> primes;
  for (int factor = 2; size > 1; ++factor) {
    factor = factor * factor > size ? size : factor;
    for (; size % factor == 0; size /= factor) {
      primes.push_back(factor);
    }
  }
  return primes;
}

std::vector<int> generator_powers(int prime) {
  std::vector<int> powers;
  for (std::int64_t generator = 2; std::ssize(powers) < prime - 1; ++generator) {
    powers = {1};
    for (std::int64_t power = generator; power != 1; power = power * generator % prime) {
      powers.push_back(static_cast<int>(power));
    }
  }
  return powers;
}

std::vector<int> factorize(int size, std::span<const int> radices) {
  std::vector<int> falling(radices.begin(), radices.end());
  std::sort(falling.rbegin(), falling.rend());
  std::vector<int> chosen;
  std::vector<int> best;
  search(size, falling, chosen, best);
  return best;
}

Complex twiddle(std::int64_t k, std::int64_t size) {
  // Whole quarter turns are taken exactly, so that the axes hold true zeros and ones.
  const std::int64_t quarters = 4 * ((k % size + size) % size);
  Complex root = std::polar(1.0, -std::numbers::pi / 2 * static_cast<double>(quarters % size) /
                                     static_cast<double>(size));
  for (std::int64_t turn = 0; turn < quarters / size; ++turn) {
    root = {root.imag(), -root.real()};
  }
  return root;
}

int bluestein_length(int inputs, int outputs) {
  // A multiple of 8 keeps the radices large, for at most a few percent more length.
  int length = round_up(inputs + outputs - 1, 8);
  while (!has_only_primes_up_to(length, 5)) {
    length += 8;
  }
  return length;
}

std::vector<Complex> response_of(const std::function<Complex(int)>& kernel, int inputs, int outputs,
                                 int length) {
  std::vector<Complex> wrapped(length);
  for (int lag = 1 - inputs; lag < outputs; ++lag) {
    wrapped[(lag + length) % length] = kernel(lag) / static_cast<double>(length);
  }
  return table_dft(std::move(wrapped));
}

Bluestein make_bluestein(int size, int inputs, int outputs, int length) {
  std::vector<Complex> chirp;
  chirp.reserve(std::max(inputs, outputs));
  for (std::int64_t j = 0; j < std::max(inputs, outputs); ++j) {
    chirp.push_back(twiddle(j * j, std::int64_t{2} * size));
  }
  const auto kernel = [&](int lag) { return std::conj(chirp[std::abs(lag)]); };
  return {length, chirp, response_of(kernel, inputs, outputs, length)};
}

}  // namespace hopsize::detail
