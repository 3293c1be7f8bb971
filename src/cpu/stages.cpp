#include "cpu/stage_list.hpp"

namespace hopsize::cpu {

template <class T>
Pipeline<T>::Pipeline(const Kernels<T>& simd, const detail::Plan& stages)
    : kernels(simd), plan(stages), frame_size(plan.input().scalars()) {
  Values values = plan.input();
  for (const detail::Pass& pass : plan.passes()) {
    passes.emplace_back();
    for (const stage::Stage& stage : pass.stages) {
      std::visit([&](const auto& known) { add(*this, known, values); }, stage);
      values = facts_of(stage, values).values;
    }
  }
}

template Pipeline<float>::Pipeline(const Kernels<float>&, const detail::Plan&);
template Pipeline<double>::Pipeline(const Kernels<double>&, const detail::Plan&);

}  // namespace hopsize::cpu
