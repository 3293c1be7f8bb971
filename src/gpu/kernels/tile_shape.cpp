#include "gpu/kernels/tile_shape.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>

#include "base/arithmetic.hpp"
#include "gpu/kernels/loops.hpp"
#include "plan/factorization.hpp"

namespace hopsize::gpu {
namespace {

using detail::round_up;

/// A thread holds at most 64 values: a real DFT of 64, or a complex one of 32.
constexpr int kMaxColumnRadix = 64;
constexpr int kMaxRowRadix = 32;
/// Beyond this, the registers cost more than another pass would.
constexpr int kUsualColumnRadix = 40;

/// Primes have no smaller passes, so they are always allowed.
bool is_allowed(int radix, int largest) {
  const bool is_prime = radix == 5 || radix == 7 || radix == 11 || radix == 13;
  return detail::is_smooth(radix) && (radix <= largest || is_prime);
}

std::vector<int> row_radices(int length, int largest) {
  std::vector<int> allowed;
  for (int radix = 2; radix <= kMaxRowRadix; ++radix) {
    if (is_allowed(radix, largest)) {
      allowed.push_back(radix);
    }
  }
  std::vector<int> radices = length == 1 ? std::vector{1} : detail::factorize(length, allowed);
  // The last pass reads consecutive words, so it takes the radix that allows the widest loads.
  std::ranges::sort(radices, {}, [](int radix) { return std::pair(std::gcd(radix, 4), radix); });
  return radices;
}

/// The fewest passes; then the most even split, which keeps all threads busy in each; then wide
/// loads; then a column radix that neither wastes much on its two real rows nor needs many
/// registers.
auto cost(const TileShape& shape) {
  const int largest = std::max(shape.column_radix, std::ranges::max(shape.row_radices));
  return std::tuple(shape.column_radix > kUsualColumnRadix, shape.row_radices.size(), largest,
                    -std::gcd(shape.row_radices.back(), 4),
                    std::abs(std::log2(shape.column_radix / 18.0)));
}

int preferred_frames(const TileRequest& request, const TileShape& shape, const Limits& limits) {
  if (limits.short_code) {
    return std::clamp(64 / last_pass_items(shape), 1, 4);
  }
  const int values = shape.is_convolution() ? 2 * shape.row_length() : request.n_fft;
  const bool frames_in_lanes = request.use == TileUse::filterbank ||
                               (request.frames_contiguous && request.use != TileUse::bands);
  if (frames_in_lanes) {
    return values <= 512 ? kLanes : values <= 1280 ? kLanes / 2 : std::clamp(24576 / values, 1, 8);
  }
  const bool is_large = request.use == TileUse::synthesis || values > 1024;
  const int threads = is_large || values < 256 ? 256 : 128;
  return std::max(std::min(threads / last_pass_items(shape), 16384 / values), 1);
}

}  // namespace

int TileShape::row_length() const {
  return std::accumulate(row_radices.begin(), row_radices.end(), 1, std::multiplies{});
}

int TileShape::access_width(const Limits& limits) const {
  return limits.wide_access ? std::gcd(row_radices.back(), 4) : 1;
}

int TileShape::line_stride(const Limits& limits) const {
  return row_radices.empty() ? 0 : (row_length() / access_width(limits) | 1) * access_width(limits);
}

std::vector<TileShape> radix_choices(int n_fft, const Limits& limits) {
  const int largest_row = !limits.short_code ? kMaxRowRadix : n_fft <= 512 ? 8 : 4;
  if (!detail::is_smooth(n_fft)) {
    const int length = detail::bluestein_length(n_fft, n_fft / 2 + 1);
    return {{.column_radix = 1, .row_radices = row_radices(length, largest_row)}};
  }
  std::vector<TileShape> shapes;
  for (int radix = 2; radix <= kMaxColumnRadix; ++radix) {
    if (n_fft % radix == 0 && is_allowed(radix, limits.short_code ? 8 : kMaxColumnRadix)) {
      shapes.push_back(
          {.column_radix = radix, .row_radices = row_radices(n_fft / radix, largest_row)});
    }
  }
  std::ranges::stable_sort(shapes, {}, cost);
  return shapes;
}

int last_pass_items(const TileShape& shape) {
  return shape.rows() * shape.row_length() / shape.row_radices.back();
}

TileShape with_frames(TileShape shape, int frames, const Limits& limits) {
  shape.frames = frames;
  shape.threads = std::min({round_up(frames * last_pass_items(shape), kLanes), limits.max_threads,
                            limits.short_code ? 256 : 576});
  const bool pairs_fit = !shape.is_convolution() && shape.column_radix <= 32 && frames % 2 == 0;
  const bool has_pairs = pairs_fit && frames * shape.row_length() > shape.threads;
  shape.frames_per_thread = has_pairs ? copies(limits, 2) : 1;
  // A thread needs its butterfly's values and about 16 registers more. Left alone, the compiler
  // takes more, and fewer groups fit. Shared memory may allow fewer in any case.
  const int values = std::max(shape.column_radix, 2 * std::ranges::max(shape.row_radices));
  const int registers = std::max(values + (shape.bins_fastest ? 36 : 16), 56);
  shape.resident_groups = std::max(std::min(65536 / (round_up(registers, 8) * shape.threads),
                                            std::min((220 << 10) / (4 * shape.words(limits)), 32)),
                                   1);
  return shape;
}

std::vector<TileShape> shapes_by_rule(const TileRequest& request, const TileShape& radices,
                                      const Limits& limits) {
  const TileShape base = {
      .column_radix = radices.column_radix,
      .row_radices = radices.row_radices,
      .joins_ends = radices.joins_ends,
      .bins_fastest = request.use == TileUse::synthesis && !request.frames_contiguous};
  std::vector<TileShape> shapes;
  const int most =
      std::min({preferred_frames(request, base, limits), request.max_frames(), limits.max_threads});
  for (int frames = most; frames >= 1; frames /= 2) {
    const TileShape shape = with_frames(base, frames, limits);
    if (4 * shape.words(limits) <= limits.max_shared_bytes) {
      shapes.push_back(shape);
    }
  }
  shapes.push_back(with_frames(base, 1, limits));
  shapes.back().in_shared = false;
  return shapes;
}

}  // namespace hopsize::gpu
