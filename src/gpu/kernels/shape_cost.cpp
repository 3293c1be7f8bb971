#include "gpu/kernels/shape_cost.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/arithmetic.hpp"
#include "gpu/kernels/loops.hpp"
#include "plan/factorization.hpp"

namespace hopsize::gpu {
namespace {

using detail::ceil_div;

// The counts below follow the kernels. These weights are fitted to four thousand timings on
// Hopper.
constexpr double kStepsOfItem = 6;
constexpr double kCyclesOfStep = 0.32;
constexpr double kCyclesOfTransaction = 0.66;
constexpr double kWaitForMemory = 1330;
constexpr double kWaitForShared = 70;
/// For each 1024 points: long transforms' twiddles fall out of the first-level cache.
constexpr double kWaitForTables = 65;
constexpr double kBytesInCycle = 21;
constexpr double kShortRuns = 23;
constexpr double kShortStores = 57;
constexpr double kStepsOfSheet = 7;
constexpr double kWaitForSheet = 165;
constexpr double kTransactionsOfBin = 0.16;
constexpr double kScatteredTransactions = 3.3;
constexpr double kSpareRegisters = 25;
/// More for each value of a column whose DFT is Rader's. The longest get all that there are anyway.
constexpr double kRegistersOfPrime = 0.35;
constexpr double kLossOfSpill = 0.01;
/// Nothing hides a lone group's barriers. The inverse's groups stay, and lose less.
constexpr double kLossOfLoneGroup = 0.5;
constexpr double kLossOfLoneInverse = 0.14;
constexpr double kLossOfCache = 0.115;
constexpr double kLossOfTurns = 0.08;
/// Of the transactions that a filterbank takes from tables.
constexpr double kShareOfImmediates = 0.5;
/// A shader compiler takes what registers it likes, and its code waits so much longer that more
/// barriers cost nothing.
constexpr double kRegistersOfShaders = 19;
constexpr double kWaitOfShaders = 1.4;

/// The arithmetic instructions of a complex DFT, for each value.
double steps_per_value(int size) {
  double steps = 0;
  for (int factor = 2; size > 1; ++factor) {
    for (; size % factor == 0; size /= factor) {
      steps += factor == 2   ? 2.3
               : factor < 29 ? factor + 1.6
                             : 2 * steps_per_value(factor / 2) + 10;
    }
  }
  return steps;
}

/// Adds up what a group does for one tile.
struct Tally {
  int threads;
  double steps = 0;
  /// With the first-level cache and shared memory.
  double transactions = 0;
  /// Of a group that runs alone.
  double cycles = 0;

  /// The work between two barriers. Costs are those of a warp's items.
  void add(int items, double own_steps, double own_transactions, double wait) {
    steps += ceil_div(items, kLanes) * own_steps;
    transactions += ceil_div(items, kLanes) * own_transactions;
    cycles += ceil_div(items, threads) * (own_steps + wait);
  }
};

bool has_sheet(const TileRequest& request, const TileShape& shape) {
  return request.use == TileUse::filterbank ||
         (request.use == TileUse::average && shape.frames > 1 && sums_in_registers(shape) == 0) ||
         (request.use == TileUse::spectra &&
          (request.gathers() || shape.bins_fastest == request.frames_contiguous));
}

/// The cache lines that a warp touches, if it takes runs of this many elements.
double lines_touched(int run, double element_bytes) {
  run = std::min(run, kLanes);
  return 1.0 * kLanes / run * (1 + (run - 1) * element_bytes / 128);
}

/// A thread's frames share the samples of its column, if they start whole rows apart.
int column_loads(const TileRequest& request, const TileShape& shape) {
  const int height = shape.column_height();
  const int more =
      request.hop % shape.columns() == 0 ? std::min(height, request.hop / shape.columns()) : height;
  return height + (shape.frames_per_thread - 1) * more;
}

void add_columns(Tally& tally, const TileRequest& request, const TileShape& shape) {
  const int height = shape.column_height();
  const int values = shape.frames_per_thread * height;
  const int items = shape.column_items();
  const double steps = values * (steps_per_value(height) / 2 + 2) + height / 4.0 + kStepsOfItem;
  if (shape.is_convolution()) {
    tally.add(items, steps, 5 * height, kWaitForMemory);
    tally.add(items, steps, 4 * height, kWaitForShared);
  } else if (request.use == TileUse::synthesis) {
    tally.add(items, steps + values, height + 2 * values, kWaitForShared);
  } else {
    const int loads = column_loads(request, shape);
    const bool is_aligned = shape.columns() % kLanes == 0 && request.hop % kLanes == 0;
    const double lines =
        is_aligned ? 1 : std::min(lines_touched(shape.columns(), 4), 2.0 + request.hop);
    tally.add(items, steps + loads, loads * lines + height + values, kWaitForMemory);
    if (shape.parts_take_turns) {
      tally.add(items, 2 * kStepsOfItem, 2 * shape.frames_per_thread, 2 * kWaitForShared);
    }
  }
}

void add_row_pass(Tally& tally, const TileRequest& request, const TileShape& shape, int pass,
                  const Limits& limits) {
  const int radix = shape.row_radices[pass];
  const bool is_last = pass == shape.last_pass();
  const int width = is_last ? shape.access_width(limits) : 1;
  const int items = shape.lines() * shape.row_length() / radix;
  // With few lines, neighbouring threads' butterflies can start in the same banks.
  const double conflicts =
      shape.lines() >= 8 ? 1
      : is_last          ? std::max(1.0, 1.0 * std::gcd(radix, kLanes) / width / shape.lines())
      : shape.row_length() / shape.blocks_before(pass + 1) < kLanes ? 1.5
                                                                    : 1;
  const int trips = is_last && !shape.is_convolution() ? 1 : 2;
  const double tables = is_last && (shape.bins_fastest || shape.frames == 1) ? 2 : 1;
  double steps = radix * (steps_per_value(radix) + 4.5 + 2.0 * trips / width) + kStepsOfItem;
  double transactions = radix * (2 * trips * conflicts + tables);
  double wait = kWaitForShared + kWaitForTables * std::min(request.n_fft / 1024.0, 8.0);
  if (shape.is_convolution()) {
    steps *= 2;
    transactions *= is_last ? 1.5 : 2;
  } else if (is_last) {
    steps += 4 * radix;
    const bool inverts = request.use == TileUse::synthesis;
    if (inverts || (request.use == TileUse::spectra && !has_sheet(request, shape))) {
      const int run = shape.bins_fastest == request.frames_contiguous ? 1
                      : shape.bins_fastest                            ? shape.rows()
                                                                      : shape.frames;
      transactions += radix * lines_touched(run, 4 * request.parts) * kScatteredTransactions;
      wait = inverts ? kWaitForMemory : wait;
    }
  }
  tally.add(items, steps, transactions, wait);
  if (shape.joins_ends) {
    const int warps = shape.bins_fastest ? std::min(shape.frames, ceil_div(items, kLanes))
                                         : ceil_div(shape.frames, kLanes);
    const double branch = radix * 6.0;
    tally.steps += warps * branch;
    tally.cycles += branch;
  }
}

/// What follows the transform. Returns the bytes of a frame's result, or of its spectrum.
double add_end(Tally& tally, const TileRequest& request, const TileShape& shape) {
  const int bins = request.n_fft / 2 + 1;
  const int cells = shape.frames * bins;
  if (request.use == TileUse::synthesis) {
    const int layers = ceil_div(request.n_fft, request.hop);
    const int terms = shape.frames * layers;
    if (adds_by_phase(shape, request.hop, layers)) {
      tally.add(request.hop, 2.0 * terms + 4 * shape.frames + kStepsOfItem,
                terms + shape.frames + 6,
                shape.room == Room::shared ? kWaitForShared : kWaitForMemory / 4);
    } else {
      tally.add(shape.frames * request.hop + request.n_fft, 8 * layers + kStepsOfItem, 2 * layers,
                kWaitForShared);
    }
  } else if (request.use == TileUse::filterbank) {
    // Other counts of frames cannot share the banks evenly.
    const double conflicts = std::has_single_bit(unsigned(shape.frames)) ? 1 : 2;
    const bool has_immediates = shape.frames >= kLanes / 2 && request.n_fft <= 2048;
    const double share =
        kLanes * (1 + 1.0 / shape.frames) * conflicts * (has_immediates ? kShareOfImmediates : 1);
    tally.add(cells, 0.5, kTransactionsOfBin * share, 0);
    return 400;
  } else if (request.use == TileUse::average && sums_in_registers(shape) > 0) {
    return 0;
  } else if (request.use != TileUse::spectra) {
    tally.add(request.use == TileUse::average ? cells : shape.frames, 3, 1 + 2.0 / shape.frames, 0);
    return 0;
  } else if (has_sheet(request, shape)) {
    tally.add(
        cells, kStepsOfSheet,
        2 + lines_touched(request.frames_contiguous ? shape.frames : kLanes, 4 * request.parts),
        kWaitForSheet);
  }
  return 4.0 * (request.gathers() ? request.gathered_words : request.parts * bins);
}

/// Main memory is slow to deliver short runs, and to take those that it must join.
double waste_of_memory(const TileRequest& request, const TileShape& shape) {
  if (request.frames_contiguous) {
    return 1 + kShortRuns / shape.frames;
  }
  const bool stores_rows =
      request.use == TileUse::spectra && !has_sheet(request, shape) && !shape.is_convolution();
  return stores_rows ? 1 + kShortStores / (4.0 * request.parts * std::min(shape.rows(), kLanes))
                     : 1;
}

double wanted_registers(const TileRequest& request, const TileShape& shape) {
  const bool is_prime = shape.column_radix >= 29 && shape.column_radix < kMaxColumnRadix &&
                        detail::prime_factors(shape.column_radix).size() == 1;
  const double more = shape.column_radix *
                      ((shape.frames_per_thread - 1) * 0.83 + (is_prime ? kRegistersOfPrime : 0));
  const int row = 2 * std::ranges::max(shape.row_radices);
  if (request.use != TileUse::synthesis) {
    const int sums = request.use == TileUse::average ? sums_in_registers(shape) : 0;
    const int earlier_rounds = (shape.column_items() - 1) / shape.threads;
    const int waiting =
        shape.parts_take_turns ? earlier_rounds * shape.frames_per_thread * shape.rows() : 0;
    return kSpareRegisters + sums +
           std::max<double>(column_loads(request, shape) + more + waiting, row);
  }
  // A thread with a single column keeps its window from one tile to the next.
  const bool keeps_window =
      shape.columns() * shape.frames <= shape.threads * shape.frames_per_thread;
  return kSpareRegisters + std::max<double>(shape.column_radix + more, row + 6) +
         (keeps_window ? shape.column_radix / 6.0 : 0);
}

}  // namespace

int likely_shared_words(const TileRequest& request, const TileShape& shape, const Limits& limits) {
  const int bins = request.n_fft / 2 + 1;
  int words = shape.words(limits);
  if (request.use == TileUse::synthesis) {
    const int layers = ceil_div(request.n_fft, request.hop);
    words += (adds_by_phase(shape, request.hop, layers) ? 1 : 2) * (layers - 1) * request.hop;
  }
  const int parts = request.use == TileUse::spectra ? request.parts : 1;
  if (has_sheet(request, shape) &&
      (shape.is_convolution() || shape.frames * last_pass_items(shape) > shape.threads ||
       (shape.parts_take_turns && parts == 2))) {
    words += shape.frames * bins * parts;
  }
  if (shape.parts_take_turns && request.use == TileUse::filterbank) {
    // The sums of the filters' segments.
    words += shape.frames * std::min(bins, 96 + bins / 8);
  }
  return words + (request.use == TileUse::average && sums_in_registers(shape) == 0 ? bins : 0);
}

int groups_of_shader(const TileRequest& request, const TileShape& shape, const Limits& limits) {
  const double registers = wanted_registers(request, shape) + kRegistersOfShaders;
  int groups = groups_that_fit(limits.multiprocessor.groups, shape.threads,
                               4 * likely_shared_words(request, shape, limits), limits);
  while (groups > 1 &&
         registers_of_thread(groups * ceil_div(shape.threads, kLanes), limits) < registers) {
    --groups;
  }
  return groups;
}

double shape_cost(const TileRequest& request, const TileShape& shape, const Limits& limits) {
  Tally tally = {shape.threads};
  add_columns(tally, request, shape);
  for (int pass = shape.passes_in_columns(); pass <= shape.last_pass(); ++pass) {
    add_row_pass(tally, request, shape, pass, limits);
  }
  const double bytes =
      add_end(tally, request, shape) * waste_of_memory(request, shape) + 4.0 * request.hop;
  const int shared_bytes = 4 * likely_shared_words(request, shape, limits);
  const bool is_shader = !limits.bounds_registers;
  const int groups =
      is_shader ? groups_of_shader(request, shape, limits)
                : groups_that_fit(shape.resident_groups, shape.threads, shared_bytes, limits);
  // The slowest of the four counts most, but they never overlap fully.
  const double cycles =
      std::hypot(std::hypot(kCyclesOfStep * tally.steps, kCyclesOfTransaction * tally.transactions),
                 tally.cycles * (is_shader ? kWaitOfShaders : 1) / groups,
                 shape.frames * bytes / kBytesInCycle);

  const int warps = groups * ceil_div(shape.threads, kLanes);
  const double spilled =
      std::max(wanted_registers(request, shape) - registers_of_thread(warps, limits), 0.0);
  const Multiprocessor& unit = limits.multiprocessor;
  const double filled =
      unit.shares_cache ? std::min(1.0 * groups * shared_bytes / unit.shared_bytes, 1.0) : 0;
  const double losses =
      (request.use == TileUse::synthesis ? kLossOfLoneInverse : kLossOfLoneGroup) / groups +
      kLossOfCache * filled * filled * filled * filled +
      (shape.parts_take_turns && !is_shader ? kLossOfTurns : 0);
  return cycles * (1 + kLossOfSpill * spilled) * (1 + losses) / shape.frames;
}

}  // namespace hopsize::gpu
