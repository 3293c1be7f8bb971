#include "cpu/stage_list.hpp"

namespace hopsize::cpu {

template <class T>
Pipeline<T>::Pipeline(const Simd<T>& loops, const detail::Plan& stages)
    : simd(loops), plan(stages), frame_size(plan.input().scalars()) {
  Values values = plan.input();
  for (const detail::Pass& pass : plan.passes()) {
    passes.emplace_back();
    for (const stage::Stage& stage : pass.stages) {
      std::visit([&](const auto& known) { add(*this, known, values); }, stage);
      values = facts_of(stage, values).values;
    }
  }
}

template Pipeline<float>::Pipeline(const Simd<float>&, const detail::Plan&);
template Pipeline<double>::Pipeline(const Simd<double>&, const detail::Plan&);

}  // namespace hopsize::cpu
