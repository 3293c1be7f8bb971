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
  };

  /// Refuses a plan with a stage that has no gradient.
  explicit Adjoint(const Plan& forward);

  [[nodiscard]] const std::vector<Link>& links() const { return links_; }

  /// For a stage's `add_adjoint`. If that adds two passes, what lies between them has an item for
  /// each position that the stage's frames cover.
  void add(Stage stage);
  void add_on_input(Stage stage);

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
  std::size_t stage_ = 0;
  Facts last_;
  std::vector<Link> links_;
};

}  // namespace hopsize::detail
