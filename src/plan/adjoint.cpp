#include "plan/adjoint.hpp"

#include <stdexcept>

namespace hopsize::detail {

Adjoint::Adjoint(const Plan& forward) : forward_(forward), last_{forward.output()} {
  last_.values.may_be_negative = true;
  const auto add_adjoint_of = [&](const auto& stage) {
    if constexpr (requires { stage.add_adjoint(*this, Values{}); }) {
      stage.add_adjoint(*this, forward.input_of(stage_));
    } else {
      throw std::invalid_argument("standardize and spectrum=\"none\" have no gradient");
    }
  };
  for (stage_ = forward.stages().size(); stage_-- > 0;) {
    std::visit(add_adjoint_of, forward.stages()[stage_]);
  }
}

void Adjoint::add(Stage stage) {
  const Facts facts = facts_of(stage, last_.values);
  if (links_.empty() || needs_memory_between(last_, facts)) {
    links_.push_back({.stages = {}, .input = last_.values, .from = stage_});
  }
  links_.back().stages.push_back(std::move(stage));
  links_.back().to = stage_;
  last_ = facts;
}

void Adjoint::add_on_input(Stage stage) {
  const Values input = forward_.input_of(stage_);
  last_ = facts_of(stage, input);
  links_.push_back({{std::move(stage)}, input, stage_, stage_, /*reads_forward_input=*/true});
}

}  // namespace hopsize::detail
