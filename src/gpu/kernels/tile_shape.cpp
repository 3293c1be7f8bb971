#include "gpu/kernels/tile_shape.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>

#include "gpu/kernels/loops.hpp"
#include "plan/arithmetic.hpp"
#include "plan/factorization.hpp"

namespace hopsize::gpu {
namespace {

using detail::round_up;

/// A thread holds at most 64 values: a real DFT of 64, or a complex one of 32.
constexpr int kMaxColumnRadix = 64;
constexpr int kMaxRowRadix = 32;

std::vector<int> row_radices(int length) {
  std::vector<int> allowed;
  for (int radix = 2; radix <= kMaxRowRadix; ++radix) {
    if (detail::is_smooth(radix)) {
      allowed.push_back(radix);
    }
  }
  std::vector<int> radices = length == 1 ? std::vector{1} : detail::factorize(length, allowed);
  // The last pass reads consecutive words, so it takes the radix that allows the widest loads.
  std::ranges::sort(radices, {}, [](int radix) { return std::pair(std::gcd(radix, 4), radix); });
  return radices;
}

/// The fewest passes; then the most even split, which keeps all threads busy in each; then wide
/// loads; then the larger column radix, which wastes less on its two real rows.
TileShape choose_radices(int n_fft) {
  if (!detail::is_smooth(n_fft)) {
    const int length = detail::bluestein_length(n_fft, n_fft / 2 + 1);
    return {.column_radix = 1, .row_radices = row_radices(length)};
  }
  const auto cost = [](const TileShape& shape) {
    const int largest = std::max(shape.column_radix, std::ranges::max(shape.row_radices));
    return std::tuple(shape.row_radices.size(), largest, -std::gcd(shape.row_radices.back(), 4),
                      -shape.column_radix);
  };
  std::vector<TileShape> shapes;
  for (int radix = 2; radix <= kMaxColumnRadix; ++radix) {
    if (n_fft % radix == 0) {
      shapes.push_back({.column_radix = radix, .row_radices = row_radices(n_fft / radix)});
    }
  }
  return std::ranges::min(shapes, {}, cost);
}

int last_pass_items(const TileShape& shape) {
  return shape.rows() * shape.row_length() / shape.row_radices.back();
}

int preferred_frames(const TileRequest& request, const TileShape& shape) {
  const int values = shape.is_convolution() ? 2 * shape.row_length() : request.n_fft;
  const bool frames_in_lanes = request.frames_contiguous || request.use == TileUse::filterbank;
  if (frames_in_lanes && values <= 512) {
    return kLanes;
  }
  const bool is_large = request.use == TileUse::synthesis || values > 1024;
  const int threads = is_large || values < 256 ? 256 : 128;
  return std::max(std::min(threads / last_pass_items(shape), 16384 / values), 1);
}

TileShape with_frames(TileShape shape, int frames, const Limits& limits) {
  shape.frames = frames;
  shape.threads =
      std::min({round_up(frames * last_pass_items(shape), kLanes), limits.max_threads, 576});
  const bool pairs_fit = !shape.is_convolution() && shape.column_radix <= 32 && frames % 2 == 0;
  shape.frames_per_thread = pairs_fit && frames * shape.row_length() > shape.threads ? 2 : 1;
  // A thread needs its butterfly's values and about 16 registers more. Left alone, the compiler
  // takes more, and fewer groups fit.
  const int values = std::max(shape.column_radix, 2 * std::ranges::max(shape.row_radices));
  const int registers = std::max(values + (shape.bins_fastest ? 36 : 16), 56);
  shape.resident_groups = std::max(65536 / (round_up(registers, 8) * shape.threads), 1);
  return shape;
}

}  // namespace

int TileShape::row_length() const {
  return std::accumulate(row_radices.begin(), row_radices.end(), 1, std::multiplies{});
}

int TileShape::access_width(const Limits& limits) const {
  return limits.wide_access ? std::gcd(row_radices.back(), 4) : 1;
}

int TileShape::line_stride(const Limits& limits) const {
  return (row_length() / access_width(limits) | 1) * access_width(limits);
}

std::vector<TileShape> tile_shapes(const TileRequest& request, const Limits& limits) {
  TileShape base = choose_radices(request.n_fft);
  base.bins_fastest = request.use == TileUse::synthesis && !request.frames_contiguous;
  std::vector<TileShape> shapes;
  // Positions within a tile stay far below 2^31.
  const int most = std::clamp((1 << 24) / request.hop, 1, preferred_frames(request, base));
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
