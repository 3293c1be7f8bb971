#include "plan/adjoint.hpp"

#include <stdexcept>

namespace hopsize::detail {

Adjoint::Adjoint(const Plan& forward, bool is_ragged)
    : forward_(forward),
      resizes_clips_(is_ragged || forward.extension() != stage::Extension{}),
      last_{forward.output()} {
  last_.values.may_be_negative = true;
  const auto add_adjoint_of = [&](const auto& stage) {
    if constexpr (requires { stage.add_adjoint(*this, Values{}); }) {
      stage.add_adjoint(*this, forward.input_of(stage_));
    } else {
      throw std::invalid_argument("this operation has no gradient");
    }
  };
  for (stage_ = forward.stages().size(); stage_-- > 0;) {
    std::visit(add_adjoint_of, forward.stages()[stage_]);
  }
}

void Adjoint::add(Stage stage, Items gives) {
  const Facts facts = facts_of(stage, last_.values);
  // An inverse transform takes all frames, so a pass before it must clear those that are filled in.
  const Reach& framing = forward_.passes()[forward_.framing_pass()].reach;
  const bool needs_clearing = facts.reach.spreads() && links_.size() == 1 &&
                              (resizes_clips_ || framing.fixed || framing.fill_bias > 0);
  if (links_.empty() || needs_clearing || needs_memory_between(last_, facts)) {
    links_.push_back({.stages = {}, .input = last_.values, .from = stage_});
  }
  links_.back().stages.push_back(std::move(stage));
  links_.back().to = stage_;
  links_.back().gives = gives;
  last_ = facts;
}

void Adjoint::add_regrouped(Stage stage, int values, Items gives) {
  last_ = on_whole_arrays({values});
  add(std::move(stage), gives);
}

void Adjoint::add_on_input(Stage stage) {
  const Values input = forward_.input_of(stage_);
  last_ = facts_of(stage, input);
  links_.push_back({{std::move(stage)}, input, stage_, stage_, /*reads_forward_input=*/true});
}

}  // namespace hopsize::detail
