#include <stdexcept>

#include "gpu/stage_list.hpp"

namespace hopsize::gpu {

void Flow::fuse(std::span<const stage::Stage> stages) {
  const auto fuse_one = [this](const auto& stage) {
    if constexpr (requires { gpu::fuse(*this, stage); }) {
      gpu::fuse(*this, stage);
      values = stage.facts(values).values;
    } else {
      throw std::logic_error("this stage cannot run inside another's kernel");
    }
  };
  for (const stage::Stage& stage : stages) {
    std::visit(fuse_one, stage);
  }
}

Numbers numbers_of(const stage::Stage& stage) {
  return std::visit(
      [](const auto& known) {
        if constexpr (requires { numbers(known); }) {
          return numbers(known);
        }
        return Numbers{};
      },
      stage);
}

void Piece::launch_pass(Section& section) {
  const auto launches = [&](const auto& stage) {
    if constexpr (requires { gpu::launch(*this, section, stage); }) {
      gpu::launch(*this, section, stage);
      return true;
    }
    return false;
  };
  if (std::ranges::none_of(section.pass.stages, [&](const stage::Stage& stage) {
        return std::visit(launches, stage);
      })) {
    launch_on_arrays(section, section);
  }
}

Appetite Piece::appetite(std::int64_t frames) {
  Section& own = sections[*plan.statistic_pass()];
  return std::visit(
      [&](const auto& stage) -> Appetite {
        if constexpr (requires { gpu::appetite(*this, own, stage, frames); }) {
          return gpu::appetite(*this, own, stage, frames);
        }
        throw std::logic_error("a stage with a statistic must state its appetite");
      },
      own.pass.stages[0]);
}

std::int64_t most_frames(const detail::Plan& plan) {
  const auto* standardize = plan.find<stage::Standardize>();
  return standardize != nullptr ? most_frames(*standardize) : 1 << 24;
}

detail::MeanRuns mean_runs(const Context& context, const detail::Plan& plan, DataType input) {
  const detail::Pass& pass = plan.passes()[0];
  if (const auto* cross = plan.find<stage::CrossMean>()) {
    return {frames_in_run(*cross, static_cast<int>(pass.reach.hop)),
            2 * std::int64_t{cross->terms()}};
  }
  // The shape is certain only once the driver has accepted the kernel.
  const LoadedKernel kernel = context.load([&](const Context& fitted) {
    return fit_welch(fitted, {.stages = pass.stages, .values = pass.input, .input = {input}});
  });
  return {frames_in_run(kernel.shape, static_cast<int>(pass.reach.hop)),
          total_words(pass.output.count)};
}

}  // namespace hopsize::gpu
