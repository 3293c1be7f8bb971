#include <cmath>
#include <limits>
#include <numbers>

#include "base/types.hpp"
#include "plan/checks.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {

Plan make_plan(const DecibelOptions& options, DataType input) {
  require_positive("multiplier", options.multiplier);
  require_not_negative("ref", options.ref.value_or(0));
  require_positive("amin", options.amin);
  require_not_negative("top_db", options.top_db.value_or(0));
  const double amin = options.amin / face_value(input);
  const double reference =
      options.ref ? std::log10(std::max(*options.ref / face_value(input), amin)) : 0;

  std::vector<Stage> stages;
  if (options.absolute || is_complex(input)) {
    stages.emplace_back(stage::Magnitude{});
  }
  stages.emplace_back(
      stage::Logarithm{.floor = amin,
                       .scale = options.multiplier * std::numbers::ln2 / std::numbers::ln10,
                       .offset = -options.multiplier * reference});
  if (options.top_db || !options.ref) {
    stages.emplace_back(
        stage::Clamp{.range = options.top_db.value_or(std::numeric_limits<double>::infinity()),
                     .is_relative = !options.ref});
  }
  return {{.is_complex = is_complex(input)}, std::move(stages), {Layout::frames_last}};
}

}  // namespace hopsize::detail
