#pragma once

#include <algorithm>

#include "plan/arithmetic.hpp"
#include "plan/checks.hpp"
#include "stream/pump.hpp"

namespace hopsize::detail {

/// Item t adds to the `span` positions from t * hop on. The result starts at `first_position`, and
/// T > 0 items naturally give T * hop + length_bias samples.
struct Overlap {
  std::int64_t hop = 0;
  std::int64_t span = 0;
  std::int64_t first_position = 0;
  std::int64_t length_bias = 0;

  /// A sample is given when no later item adds to it, and the clip is sure to include it.
  [[nodiscard]] std::int64_t latency() const { return std::max(first_position, -length_bias); }
  [[nodiscard]] std::int64_t earlier_items() const { return (span - 1) / hop; }
};

/// The timing that the inverse STFT and col2im share.
class OverlapPump : public Pump {
 public:
  [[nodiscard]] std::int64_t latency() const { return overlap_.latency(); }

  [[nodiscard]] std::int64_t max_samples(std::int64_t items) const {
    require_between("a chunk's length", items, 0, kMaxElements / overlap_.hop);
    return std::max(items * overlap_.hop - std::min<std::int64_t>(latency(), 0),
                    overlap_.length_bias + latency());
  }

 protected:
  OverlapPump(Engine& engine, const StreamOptions& chunks, DataType type, std::int64_t width,
              const Overlap& overlap)
      : Pump(engine, chunks, type,
             {.width = width,
              .kept = overlap.earlier_items() + 1 +
                      ceil_div(overlap.latency() - overlap.first_position, overlap.hop),
              .growth = overlap.hop}),
        overlap_(overlap) {}

  /// Of the next sample, counted from the first item that is held.
  [[nodiscard]] std::int64_t position(const Progress& stream) const {
    return overlap_.first_position + stream.given - stream.origin * overlap_.hop;
  }

  /// One item's stream, which is due this many samples from position 0 on.
  [[nodiscard]] Progress rehearsal(std::int64_t samples) const {
    return {.pushed = 1, .given = -overlap_.first_position, .due = samples};
  }

 private:
  [[nodiscard]] std::int64_t samples_after(std::int64_t items, std::int64_t bias) const {
    return items == 0 ? 0 : std::max<std::int64_t>(items * overlap_.hop + bias, 0);
  }
  [[nodiscard]] std::int64_t ready(std::int64_t pushed) const override {
    return samples_after(pushed, -latency());
  }
  [[nodiscard]] std::int64_t total(std::int64_t pushed) const override {
    return samples_after(pushed, overlap_.length_bias);
  }
  [[nodiscard]] std::int64_t first_needed(std::int64_t sample) const override {
    return floor_div(overlap_.first_position + sample, overlap_.hop) - overlap_.earlier_items();
  }
  [[nodiscard]] bool alike(const Progress& a, const Progress& b) const override {
    return position(a) == position(b) && a.held() == b.held() && a.due == b.due;
  }

  Overlap overlap_;
};

}  // namespace hopsize::detail
