#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/arithmetic.hpp"
#include "plan/option_limits.hpp"

namespace hopsize::detail {

/// A clip is `stored` items of its row, then zeros up to `length`. Pre-emphasis runs over all of
/// that, and a plan's padding lies outside it.
struct Extent {
  std::int64_t stored = 0;
  std::int64_t length = 0;
  /// The plan's results from this number on are only filled in.
  std::int64_t most_results = kMaxElements;

  bool operator==(const Extent&) const = default;
};

/// Which items of a clip a stage's results come from. An item is a sample, a frame or a column.
/// By default each result comes from the item of its own number.
struct Reach {
  enum class Kind {
    /// Result t reads the `span` items from first + t * hop on, and N items give (N + bias) / hop.
    gathers,
    /// Item t adds to the `span` positions from t * hop on. Result n is position first + n, and N
    /// items give N * hop + bias.
    spreads,
    /// Any result may read any item. A job has as many results as its array holds.
    whole,
  };

  Kind kind = Kind::gathers;
  std::int64_t hop = 1;
  std::int64_t span = 1;
  std::int64_t first = 0;
  std::int64_t bias = 0;
  /// The items before its own that a result can read, by a filter or a reflection at the end.
  std::int64_t look_back = 0;
  /// The items that a reflection at the start reads.
  std::int64_t least = 1;
  /// Cuts the results to this many, or fills them up to it.
  std::optional<std::int64_t> fixed = {};
  /// The results that this adds to those which `bias` counts are only filled in.
  std::int64_t fill_bias = 0;
  /// A change of rate gathers this many results for each hop, and `block` in a row read the same.
  std::int64_t per = 1;
  std::int64_t block = 1;

  bool operator==(const Reach&) const = default;

  [[nodiscard]] bool gathers() const { return kind == Kind::gathers; }
  [[nodiscard]] bool spreads() const { return kind == Kind::spreads; }
  [[nodiscard]] bool is_one_to_one() const { return *this == Reach{}; }

  /// For at least one item. A Count is an integer, or a formula, which divides no negative number.
  template <class Count>
  [[nodiscard]] Count natural(const Count& items, std::int64_t more_bias = 0) const {
    using std::max;
    const Count sum = items * (spreads() ? hop : per) + (bias + more_bias);
    return (bias < 0 ? max(sum, Count(0)) : sum) / (spreads() ? 1 : hop);
  }

  /// The results that are computed. The rest are filled in.
  [[nodiscard]] std::int64_t own(std::int64_t items) const {
    if (!gathers()) {
      return kMaxElements;
    }
    return items == 0 ? 0 : std::min(count(items), fixed.value_or(kMaxElements));
  }

  [[nodiscard]] std::int64_t all(std::int64_t items) const {
    return fixed.value_or(items == 0 ? 0 : count(items, fill_bias));
  }

  /// Gathering, result t waits for t * hop + latency() items. Spreading, N items complete
  /// N * hop - latency() results.
  [[nodiscard]] std::int64_t latency() const {
    return spreads() ? std::max(first, -bias) : std::max(lag(), least);
  }

  /// The results that these items complete, wherever the clip ends.
  [[nodiscard]] std::int64_t ready(std::int64_t items) const {
    if (spreads()) {
      return items == 0 ? 0 : std::max<std::int64_t>(items * hop - latency(), 0);
    }
    if (items < latency()) {
      return 0;
    }
    const std::int64_t starts = items - lag() + 1;
    return std::min(round_up(starts / hop * per + ceil_div(starts % hop * per, hop), block),
                    own(items));
  }

  /// How many earlier items spread into an item's first hop.
  [[nodiscard]] std::int64_t overlap() const { return (span - 1) / hop; }

  /// How far the last result can gather from past the clip's end.
  [[nodiscard]] std::int64_t overhang() const {
    return std::max<std::int64_t>(first + bias - hop + span, 0);
  }

  /// The first item that a result gathers.
  [[nodiscard]] std::int64_t start(std::int64_t result) const {
    if (per == 1 && block == 1) {
      return first + result * hop;
    }
    result -= result % block;
    return first + result / per * hop + result % per * hop / per;
  }

  /// The items that these results can read, which may lie outside the clip.
  [[nodiscard]] Range needs(const Range& results) const {
    if (gathers()) {
      return {start(results.begin) - look_back, std::max(start(results.end - 1) + span, least)};
    }
    return spreads() ? Range{floor_div(first + results.begin, hop) - overlap(),
                             ceil_div(first + results.end, hop)}
                     : Range{0, kMaxElements};
  }

  /// The most that any run of this many results needs.
  [[nodiscard]] std::int64_t most_items(std::int64_t results) const {
    return needs({0, results + block - 1}).size() + (spreads() || per > 1 ? 1 : 0);
  }

  /// What `first` is if the clip is taken to start with this result and this item.
  [[nodiscard]] std::int64_t first_from(std::int64_t result, std::int64_t item) const {
    return spreads() ? first + result - item * hop : start(result) - item;
  }

 private:
  /// `natural`, with no product that could overflow.
  [[nodiscard]] std::int64_t count(std::int64_t items, std::int64_t more_bias = 0) const {
    return per == 1 ? natural(items, more_bias)
                    : items / hop * per + natural(items % hop, more_bias);
  }

  [[nodiscard]] std::int64_t lag() const {
    return std::max(first + span, ceil_div(hop - bias, per));
  }
};

}  // namespace hopsize::detail
