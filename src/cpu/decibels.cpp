#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "cpu/arrays.hpp"
#include "cpu/operations.hpp"
#include "cpu/schedule.hpp"
#include "cpu/scratch.hpp"

namespace hopsize::cpu {
namespace {

using detail::DecibelJob;

/// The values that go through the first-level cache together.
constexpr std::int64_t kChunk = 2048;

float magnitude(double re, double im, float /*precision*/) {
  return static_cast<float>(std::sqrt(re * re + im * im));
}
double magnitude(double re, double im, double /*precision*/) { return std::hypot(re, im); }

/// Writes the levels of part of a row, and returns the largest.
template <class T>
T write_levels(const Kernels<T>& kernels, const DecibelJob& job, const LogTerms<T>& terms,
               std::int64_t row, const Range& part) {
  Scratch scratch;
  T* chunk = scratch.take<T>(kChunk);
  T peak = -std::numeric_limits<T>::infinity();
  for (std::int64_t first = part.begin; first < part.end; first += kChunk) {
    const int count = static_cast<int>(std::min(kChunk, part.end - first));
    if (parts_of(job.values.type) == 2) {
      const T* parts = element<T>(job.values, 0, row, first);
      for (int index = 0; index < count; ++index) {
        chunk[index] = magnitude(parts[2 * index], parts[2 * index + 1], T{});
      }
    } else {
      kernels.read(element(job.values, 0, row, first), job.values.type, 1, count, chunk);
      if (job.options.absolute) {
        std::transform(chunk, chunk + count, chunk, [](T x) { return std::abs(x); });
      }
    }
    const int vectors = detail::ceil_div(count, kernels.lanes);
    std::fill(chunk + count, chunk + vectors * kernels.lanes, chunk[0]);
    peak = std::max(peak, kernels.logarithm(chunk, vectors, terms, {}));
    std::copy_n(chunk, count, element<T>(job.out, 0, row, first));
  }
  return peak;
}

}  // namespace

template <class T>
void run_decibels(const Kernels<T>& kernels, const DecibelJob& job) {
  const DecibelOptions& options = job.options;
  const double reference = options.ref ? std::log10(std::max(*options.ref, options.amin)) : 0;
  const LogTerms<T> terms{
      .floor = static_cast<T>(options.amin),
      .scale = static_cast<T>(options.multiplier * std::numbers::ln2 / std::numbers::ln10),
      .offset = static_cast<T>(-options.multiplier * reference)};
  const std::int64_t length = job.out.shape[2];
  const int pieces = Runs{8 * kChunk}.slots(length);
  const auto convert = [&](const Range& rows, int threads) {
    Scratch scratch;
    T* peaks = scratch.take<T>(rows.size() * pieces);
    parallel_for(rows.size() * pieces, threads, [&](std::int64_t task) {
      peaks[task] = write_levels(kernels, job, terms, rows.begin + task / pieces,
                                 piece_of(length, task % pieces, pieces, kChunk));
    });
    if (options.ref && !options.top_db) {
      return;
    }
    parallel_for(rows.size() * pieces, threads, [&](std::int64_t task) {
      const std::int64_t row = task / pieces;
      const T peak = *std::max_element(peaks + row * pieces, peaks + (row + 1) * pieces);
      const T shift = options.ref ? 0 : -peak;
      const double range = options.top_db.value_or(std::numeric_limits<double>::infinity());
      const Range part = piece_of(length, task % pieces, pieces, kChunk);
      kernels.clamp(element<T>(job.out, 0, rows.begin + row, part.begin), part.size(), shift,
                    static_cast<T>(peak + shift - range));
    });
  };
  for_clip_groups(job.out.shape[1], pieces, pieces * sizeof(T),
                  thread_count(element_count(job.out.shape), job.how.threads), convert);
}

template void run_decibels(const Kernels<float>&, const DecibelJob&);
template void run_decibels(const Kernels<double>&, const DecibelJob&);

}  // namespace hopsize::cpu
