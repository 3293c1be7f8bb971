#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "plan/stages.hpp"

namespace hopsize::detail {

using stage::Stage;

/// Null if there is no stage of this kind.
template <class Kind>
const Kind* find_stage(std::span<const Stage> stages) {
  const auto found = std::ranges::find_if(
      stages, [](const Stage& stage) { return std::holds_alternative<Kind>(stage); });
  return found == stages.end() ? nullptr : &std::get<Kind>(*found);
}

/// The bins that matter of a Power among these stages: fewer than all if a filterbank comes next.
int bins_used(std::span<const Stage> stages, int bins);

/// Stages that stay fused between two trips through memory.
struct Pass {
  std::span<const Stage> stages;
  Values input;
  Values output;
  Reach reach = {};
  /// Its first stage does, so another pass comes before it.
  bool needs_statistic = false;
  bool has_channels = false;

  template <class Kind>
  [[nodiscard]] const Kind* find() const {
    return find_stage<Kind>(stages);
  }
};

/// Whether a pass ends between two stages.
bool needs_memory_between(const Facts& earlier, const Facts& later);

/// What a plan's result is like, beside its values.
struct ResultRules {
  /// Which axis is likely to be contiguous.
  Layout layout = Layout::frames_first;
  /// What it holds past a clip's own items.
  double fill = 0;
};

/// Checked options as a list of stages, of which at most one needs a statistic. A plan knows no
/// device and no clip length.
class Plan : public ResultRules {
 public:
  Plan(const Values& input, std::vector<Stage> stages, const ResultRules& rules = {});
  Plan(Plan&&) = default;
  Plan& operator=(Plan&&) = default;

  [[nodiscard]] std::span<const Stage> stages() const { return stages_; }
  [[nodiscard]] std::span<const Pass> passes() const { return passes_; }
  [[nodiscard]] const Values& input() const { return passes_.front().input; }
  [[nodiscard]] const Values& output() const { return passes_.back().output; }
  [[nodiscard]] Values input_of(std::size_t stage) const;

  template <class Kind>
  [[nodiscard]] const Kind* find() const {
    return find_stage<Kind>(stages_);
  }

  /// The stages from number `begin` up to number `end`.
  [[nodiscard]] Plan part(std::size_t begin, std::size_t end) const;
  /// Those from the first of this kind on.
  template <class Kind>
  [[nodiscard]] Plan from() const {
    require(find<Kind>() != nullptr, "the options lack the step that this starts at");
    const auto is_kind = [](const Stage& stage) { return std::holds_alternative<Kind>(stage); };
    return part(std::ranges::find_if(stages_, is_kind) - stages_.begin(), stages_.size());
  }

  /// The number of the pass that needs a statistic.
  [[nodiscard]] std::optional<int> statistic_pass() const { return statistic_pass_; }
  /// Whether it works on a row of single values, each by itself but for a statistic.
  [[nodiscard]] bool is_pointwise() const { return is_pointwise_; }

  /// The number of the pass that cuts samples into frames, or 0. Only resampling and dither come
  /// before it.
  [[nodiscard]] int framing_pass() const { return framing_pass_; }
  [[nodiscard]] const stage::Extension& extension() const { return extension_; }
  /// The length of a clip that goes into that pass.
  [[nodiscard]] std::int64_t extended(std::int64_t length,
                                      std::optional<std::int64_t> pad_to) const {
    return pad_to ? *pad_to : extension_.of(length);
  }

  /// A clip of this many items as a job holds it.
  [[nodiscard]] Extent extent_of(std::int64_t items, std::optional<std::int64_t> pad_to) const {
    const std::int64_t length = framing_pass_ == 0 ? extended(items, pad_to) : items;
    return {std::min(items, length), length};
  }
  /// A clip as it goes into a pass, or into the result after the last, without what is only filled
  /// in. `pad_to` becomes its length between resampling and framing.
  [[nodiscard]] Extent extent_into(int pass, Extent clip, std::optional<std::int64_t> pad_to) const;
  /// These are Reach's, through all passes.
  [[nodiscard]] std::int64_t results(std::int64_t length,
                                     std::optional<std::int64_t> pad_to = {}) const;
  /// Without those of the zeros up to `pad_to` or up to the extension's least length.
  [[nodiscard]] std::int64_t own_results(std::int64_t length,
                                         std::optional<std::int64_t> pad_to) const;
  [[nodiscard]] std::int64_t ready(std::int64_t items, std::optional<std::int64_t> pad_to) const;
  [[nodiscard]] Range needs(Range results) const;

  /// For a plan that gathers: the items from one result to the next, after any resampling.
  [[nodiscard]] std::int64_t hop() const;

  /// What is legal but probably unintended in the options.
  std::vector<std::string> warnings;

 private:
  std::vector<Stage> stages_;
  std::vector<Pass> passes_;
  std::optional<int> statistic_pass_;
  int framing_pass_ = 0;
  stage::Extension extension_;
  bool is_pointwise_;
};

}  // namespace hopsize::detail
