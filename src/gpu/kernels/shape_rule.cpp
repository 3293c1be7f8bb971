#include "gpu/kernels/shape_rule.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <tuple>

#include "base/arithmetic.hpp"
#include "gpu/kernels/loops.hpp"
#include "gpu/kernels/row_parts.hpp"
#include "gpu/kernels/shape_cost.hpp"
#include "plan/factorization.hpp"

namespace hopsize::gpu {
namespace {

using detail::round_up;

/// A prime has no smaller passes, so it may have twice the usual limit, and always up to 13.
bool is_allowed(int radix, int largest) {
  return radix <= largest || (radix <= std::max(2 * largest, detail::kLargestPrimeRadix) &&
                              detail::prime_factors(radix).size() == 1);
}

/// Empty if a prime factor is too large.
std::vector<int> row_radices(int length, int largest) {
  std::vector<int> allowed;
  for (int radix = 2; radix <= 2 * kMaxRowRadix; ++radix) {
    if (length % radix == 0 && is_allowed(radix, largest)) {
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
auto unevenness(const TileShape& shape) {
  constexpr int kUsualColumnRadix = 40;
  const int largest = std::max(shape.column_radix, std::ranges::max(shape.row_radices));
  return std::tuple(shape.is_convolution(), shape.column_radix > kUsualColumnRadix,
                    shape.row_radices.size(), shape.is_convolution() ? shape.row_length() : largest,
                    -std::gcd(shape.row_radices.back(), 4),
                    std::abs(std::log2(shape.column_radix / 18.0)));
}

/// A thread needs its butterfly's values and some registers more. Left alone, the compiler takes
/// many, and fewer groups fit.
void set_registers(TileShape& shape, int spare, const Limits& limits) {
  const int warps = detail::ceil_div(shape.threads, kLanes);
  int groups =
      groups_that_fit(limits.multiprocessor.groups, shape.threads, 4 * shape.words(limits), limits);
  while (groups > 1 &&
         registers_of_thread(groups * warps, limits) < shape.values_in_registers() + spare) {
    --groups;
  }
  shape.resident_groups = groups;
}

/// As many as leave each the registers of its butterfly.
int most_threads(const TileShape& shape, const Limits& limits) {
  const int registers = round_up(shape.values_in_registers() + 32, 8);
  return std::min(limits.max_threads,
                  std::max(limits.multiprocessor.registers / registers / 128 * 128, 128));
}

bool has_pairs(const TileShape& shape) {
  return !shape.is_convolution() && shape.column_radix <= 32 && shape.frames % 2 == 0 &&
         shape.frames * shape.columns() > shape.threads;
}

TileShape bare(const TileRequest& request, const TileShape& radices) {
  return {.column_radix = radices.column_radix,
          .row_radices = radices.row_radices,
          .joins_ends = radices.joins_ends,
          .bins_fastest = (request.use == TileUse::synthesis || radices.convolves_rows()) &&
                          !request.frames_contiguous,
          .convolved_columns = radices.convolved_columns};
}

/// Whether shared memory holds enough of the blocks that a convolution's first pass leaves for all
/// other passes to keep clear of each other's banks.
bool has_wide_parts(const TileShape& shape, const Limits& limits) {
  const int stride = shape.stride_for(shape.columns(), limits);
  return shape.is_convolution() && shape.column_height() % kLinesOverBanks == 0 &&
         8 * kLinesOverBanks * stride <= limits.max_shared_bytes;
}

/// Each of these is meant to run where the one before has turned out too large.
std::vector<TileShape> last_resorts(const TileRequest& request, const TileShape& radices,
                                    const Limits& limits) {
  std::vector<TileShape> shapes;
  for (const Room room : {Room::shared, Room::rows_shared, Room::scratch}) {
    TileShape shape = with_frames(bare(request, radices), 1, limits);
    shape.room = room;
    if (room == Room::scratch) {
      shape.bins_fastest = !request.frames_contiguous;
      // One group keeps the most in the caches. The longest convolutions outgrow those anyway,
      // but in an inverse more groups would repeat more frames.
      const bool is_wide = has_wide_parts(shape, limits);
      const bool in_pairs = shape.is_convolution() && shape.last_pass() >= 3 && !is_wide &&
                            request.use != TileUse::synthesis;
      shape.threads = std::min(limits.short_code ? shape.threads
                               : is_wide         ? 768
                               : in_pairs        ? 384
                                                 : 512,
                               limits.max_threads);
      shape.resident_groups = groups_that_fit(in_pairs ? 2 : 1, shape.threads, 0, limits);
    }
    if (room == Room::scratch || 4 * shape.words(limits) <= limits.max_shared_bytes) {
      shapes.push_back(shape);
    }
  }
  return shapes;
}

/// The split with the least work in its rows' convolutions, if one of those fits in shared memory.
std::optional<TileShape> convolved_rows(int n_fft, const Limits& limits) {
  const auto work = [](const TileShape& shape) {
    return shape.rows() * shape.row_length() * (shape.last_pass() + 2);
  };
  std::optional<TileShape> best;
  // Two rows would be more work than the whole frame.
  for (int radix = 3; radix <= kMaxColumnRadix; ++radix) {
    if (const int columns = n_fft / radix; n_fft % radix == 0) {
      const TileShape shape = {
          .column_radix = radix,
          .row_radices = row_radices(detail::bluestein_length(columns, columns), kMaxRowRadix),
          .convolved_columns = columns};
      if (shape.last_pass() > 0 && 8 * shape.line_stride(limits) <= limits.max_shared_bytes &&
          (!best || work(shape) <= work(*best))) {
        best = shape;
      }
    }
  }
  return best;
}

/// The shortest convolution of the whole frame that has wide parts, if there is one.
std::optional<TileShape> wide_convolution(int n_fft, const Limits& limits) {
  constexpr std::array kRadices = {4, 5, 6, 8, 9, 10, 12, 14, 15, 16};
  const int least = n_fft + n_fft / 2;
  std::optional<TileShape> best;
  for (const int height : {16, 24, 32}) {
    for (const int second : kRadices) {
      for (const int third : kRadices) {
        const TileShape shape = {.row_radices = {height, second, third, 16}};
        if (shape.row_length() >= least && has_wide_parts(shape, limits) &&
            shape.row_length() < (best ? best->row_length() : least + least / 4)) {
          best = shape;
        }
      }
    }
  }
  return best;
}

}  // namespace

std::vector<TileShape> radix_choices(int n_fft, const Limits& limits) {
  const int largest_row = !limits.short_code ? kMaxRowRadix : n_fft <= 512 ? 8 : 4;
  std::vector<TileShape> shapes;
  for (int radix = 2; radix <= 2 * kMaxColumnRadix; ++radix) {
    if (n_fft % radix == 0 && is_allowed(radix, limits.short_code ? 8 : kMaxColumnRadix)) {
      shapes.push_back(
          {.column_radix = radix, .row_radices = row_radices(n_fft / radix, largest_row)});
    }
  }
  std::erase_if(shapes, [](const TileShape& shape) { return shape.row_radices.empty(); });
  if (!detail::is_smooth(n_fft)) {
    const int least = detail::bluestein_length(n_fft, n_fft / 2 + 1);
    for (int length = least; length <= least + least / 8;
         length = detail::bluestein_length(length, 2)) {
      shapes.push_back({.column_radix = 1, .row_radices = row_radices(length, largest_row)});
    }
  }
  std::ranges::stable_sort(shapes, {}, unevenness);
  return shapes;
}

std::vector<TileShape> radix_variants(const TileRequest& request, const Limits& limits) {
  const std::vector<TileShape> choices = radix_choices(request.n_fft, limits);
  const std::size_t usual_passes = choices.front().row_radices.size();
  // Stores of whole spectra need more threads at once than a long row leaves.
  const bool sums_bins = request.use != TileUse::spectra && request.use != TileUse::synthesis;
  std::vector<TileShape> shapes;
  for (TileShape shape : choices) {
    if (shape.row_radices.size() > usual_passes + 1) {
      continue;
    }
    shapes.push_back(shape);
    if (shape.can_join_ends() && request.use != TileUse::synthesis) {
      shapes.emplace_back(shape).joins_ends = true;
    }
    if (shape.row_radices.front() != shape.row_radices.back()) {
      std::ranges::reverse(shape.row_radices);
      shapes.push_back(shape);
    }
    if (const int row = shape.row_length();
        is_long_row(row) && shape.column_radix % 2 == 0 && sums_bins) {
      shapes.push_back(
          {.column_radix = shape.column_radix, .row_radices = {row}, .joins_ends = true});
    }
  }
  return shapes;
}

TileShape radices_by_rule(TileRequest request, const Limits& limits) {
  TileShape best = radix_choices(request.n_fft, limits).front();
  if (limits.short_code) {
    return best;
  }
  request.frames_contiguous = request.use == TileUse::filterbank || request.use == TileUse::bands;
  request.hop = std::max(request.n_fft / 4, 1);
  request.gathered_words = std::min(request.gathered_words, 1);
  double least = std::numeric_limits<double>::infinity();
  const std::vector<TileShape> variants = radix_variants(request, limits);
  // If none fits in shared memory, trips through scratch memory count most.
  best = *std::ranges::min_element(variants, {}, [&](const TileShape& radices) {
    const TileShape shape = last_resorts(request, radices, limits).back();
    return std::tuple(shape.is_convolution(), shape.values_in_registers() > kMaxColumnRadix,
                      first_shared_pass(shape, limits), shape.last_pass(), -shape.column_height());
  });
  for (const TileShape& radices : variants) {
    for (const TileShape& shape : shape_candidates(request, radices, limits)) {
      if (const double cost = shape_cost(request, shape, limits); cost < least) {
        least = cost;
        best = radices;
      }
    }
  }
  return std::isinf(least) && best.is_convolution()
             ? convolved_rows(request.n_fft, limits)
                   .value_or(wide_convolution(request.n_fft, limits).value_or(best))
             : best;
}

TileShape with_frames(TileShape shape, int frames, const Limits& limits) {
  shape.frames = frames;
  shape.threads = std::min({round_up(frames * last_pass_items(shape), kLanes),
                            most_threads(shape, limits), limits.short_code ? 256 : 576});
  shape.frames_per_thread = has_pairs(shape) ? copies(limits, 2) : 1;
  set_registers(shape, 32, limits);
  return shape;
}

std::vector<TileShape> shape_candidates(const TileRequest& request, const TileShape& radices,
                                        const Limits& limits) {
  std::vector<TileShape> shapes;
  TileShape shape = bare(request, radices);
  const auto add_registers = [&] {
    const bool fits = 4 * likely_shared_words(request, shape, limits) <= limits.max_shared_bytes;
    shape.room = fits ? Room::shared : Room::rows_shared;
    for (const int spare : {16, 32, 56, request.use == TileUse::average ? 88 : 56}) {
      if (limits.bounds_registers) {
        set_registers(shape, spare, limits);
      } else {
        shape.resident_groups = groups_of_shader(request, shape, limits);
      }
      if ((fits || (shape.frames == 1 && !shape.parts_take_turns)) &&
          (shapes.empty() || shapes.back() != shape)) {
        shapes.push_back(shape);
      }
    }
  };
  const auto add = [&](int frames_per_thread, bool bins_fastest) {
    shape.frames_per_thread = frames_per_thread;
    shape.bins_fastest = bins_fastest;
    shape.room = Room::shared;
    shape.parts_take_turns = shape.can_take_turns(request.use);
    if (shape.parts_take_turns) {
      add_registers();
    }
    shape.parts_take_turns = false;
    if (4 * shape.words(limits) <= limits.max_shared_bytes) {
      add_registers();
    }
  };
  for (const int frames : {1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 24, 32, 64, 128}) {
    shape.frames = frames;
    if (frames > request.max_frames() || 2 * shape.words(limits) > limits.max_shared_bytes) {
      break;
    }
    // With other counts, every read of the gathered spectra meets another in its bank.
    if (request.gathers() && !std::has_single_bit(unsigned(frames))) {
      continue;
    }
    // Threads for the last pass or for the columns, in one round or two.
    const int last_items = frames * last_pass_items(shape);
    const int columns = frames * shape.columns();
    std::vector<int> counts;
    for (const int items : {last_items, columns, last_items / 2, columns / 2}) {
      const int rounds = detail::ceil_div(std::max(items, 1), most_threads(shape, limits));
      shape.threads = std::min(
          round_up(std::max({detail::ceil_div(items, rounds), frames, 2 * kLanes}), kLanes),
          limits.max_threads);
      if (frames <= shape.threads && std::ranges::count(counts, shape.threads) == 0) {
        counts.push_back(shape.threads);
        for (const bool bins_fastest : {false, true}) {
          add(1, bins_fastest);
          if (has_pairs(shape)) {
            add(2, bins_fastest);
          }
        }
      }
    }
  }
  return shapes;
}

std::vector<TileShape> shapes_by_rule(const TileRequest& request, const TileShape& radices,
                                      const Limits& limits) {
  std::vector<TileShape> shapes;
  if (limits.short_code) {
    const int most = std::min({64 / last_pass_items(radices), 4, request.max_frames()});
    for (int frames = most; frames > 1; frames /= 2) {
      shapes.push_back(with_frames(bare(request, radices), frames, limits));
    }
  } else if (!radices.convolves_rows()) {
    std::vector<std::pair<double, TileShape>> ranked;
    for (TileShape& shape : shape_candidates(request, radices, limits)) {
      ranked.emplace_back(shape_cost(request, shape, limits), std::move(shape));
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<double, TileShape>::first);
    // Only a shape that is clearly smaller is worth building after one that did not fit.
    for (const auto& [cost, shape] : ranked) {
      if (shapes.empty() || shape.frames < shapes.back().frames * 7 / 8) {
        shapes.push_back(shape);
      }
    }
  }
  std::ranges::move(last_resorts(request, radices, limits), std::back_inserter(shapes));
  return shapes;
}

}  // namespace hopsize::gpu
