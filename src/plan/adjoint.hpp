#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "plan/plan.hpp"

namespace hopsize::detail {

/// The stages that take the gradient of a plan's result back to that of its input.
class Adjoint {
 public:
  /// One pass.
  struct Link {
    std::vector<Stage> stages;
    Values input;
    /// The forward stages that its first and its last stage belong to.
    std::size_t from = 0;
    std::size_t to = 0;
    /// Its input is that of stage `from`, and the gradient so far is its job's second array.
    bool reads_forward_input = false;
    Items gives = Items::input;
  };

  /// Refuses a plan with a stage that has no gradient. `is_ragged` allows lengths and `pad_to`.
  Adjoint(const Plan& forward, bool is_ragged);

  [[nodiscard]] const std::vector<Link>& links() const { return links_; }
  /// Whether a clip that is framed can have another length than its array.
  [[nodiscard]] bool resizes_clips() const { return resizes_clips_; }

  /// For a stage's `add_adjoint`.
  void add(Stage stage, Items gives = Items::input);
  void add_on_input(Stage stage);
  /// Starts a pass, which takes each clip's numbers as items of `values` each.
  void add_regrouped(Stage stage, int values, Items gives);

  /// Removes the last stage if it is of this kind. Otherwise the result is empty.
  template <class Kind>
  Kind take_last() {
    if (links_.empty() || !std::holds_alternative<Kind>(links_.back().stages.back())) {
      return {};
    }
    Kind last = std::get<Kind>(std::move(links_.back().stages.back()));
    links_.back().stages.pop_back();
    ++links_.back().to;
    if (links_.back().stages.empty()) {
      links_.pop_back();
    }
    return last;
  }

 private:
  const Plan& forward_;
  bool resizes_clips_;
  std::size_t stage_ = 0;
  Facts last_;
  std::vector<Link> links_;
};

}  // namespace hopsize::detail
