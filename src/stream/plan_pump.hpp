#pragma once

#include <optional>
#include <vector>

#include "api/prepared.hpp"
#include "stream/pump.hpp"

namespace hopsize::detail {

/// Streams a plan, with the timing that follows from its stages' reach.
class PlanPump : public Prepared, public Pump {
 public:
  /// An item is `width` elements, of which half are second parts unless they are interleaved.
  PlanPump(Plan made, const Device& opened, const StreamOptions& chunks, DataType type,
           std::int64_t width, InputForm form = InputForm::interleaved,
           std::optional<std::int64_t> pad_to = {});

  /// As Reach::latency, through all passes.
  [[nodiscard]] std::int64_t latency() const;
  /// Enough for a push of this many items, and for the end.
  [[nodiscard]] std::int64_t max_results(std::int64_t items) const;

  /// Checks a result of {1, rows, samples}, and gives it as items.
  [[nodiscard]] View samples_out(const View& out, std::int64_t rows) const {
    require_type("out", out.type, {computed_type(type())});
    return samples_as_items(arrays.output("out", out, {1, rows, out.shape[2]}));
  }

  /// For a plan with a statistic.
  std::optional<Totals> totals;

 private:
  [[nodiscard]] std::int64_t ready(std::int64_t pushed) const override {
    return plan.ready(pushed, pad_to_);
  }
  [[nodiscard]] std::int64_t total(std::int64_t pushed) const override {
    return plan.results(pushed, pad_to_);
  }
  [[nodiscard]] std::int64_t first_needed(std::int64_t result) const override;
  [[nodiscard]] bool alike(const Progress& a, const Progress& b) const override;
  void compute(const Cohort& cohort) override;

  InputForm form_;
  std::optional<std::int64_t> pad_to_;
  std::vector<Extent> extents_;
};

}  // namespace hopsize::detail
