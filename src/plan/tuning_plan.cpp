#include <algorithm>
#include <cmath>

#include "plan/checks.hpp"
#include "plan/framing.hpp"
#include "plan/music_plans.hpp"

namespace hopsize::detail {

Plan make_plan(const TuningOptions& options) {
  require_positive("sr", options.sr);
  require_positive("power", options.power);
  require_between("resolution", options.resolution, 1e-4, 1);
  require_between("bins_per_octave", options.bins_per_octave, 1, kMaxFilters);
  require_finite("fmin", options.fmin);
  require(!std::isnan(options.fmax), "fmax=", options.fmax, " must be a number");
  require_not_negative("threshold", options.threshold);
  require_finite("ref", options.ref.value_or(0));
  const stage::Transform transform = {make_frame(options.framing)};

  const double bin_hertz = options.sr / transform.n_fft;
  const auto first_from = [&](double hertz) {
    int bin = 1;
    while (bin < transform.bins() - 1 && bin * bin_hertz < hertz) {
      ++bin;
    }
    return bin;
  };
  // The middle cell starts at a note.
  const double offset = options.bins_per_octave * std::log2(bin_hertz / 27.5) + 0.5;
  const stage::Pitches pitches = {
      .first_bin = first_from(options.fmin),
      .end_bin = first_from(options.fmax),
      .share = options.threshold,
      .floor = options.ref ? std::optional(std::abs(*options.ref)) : std::nullopt,
      .cells = static_cast<int>(std::ceil(1 / options.resolution)),
      .notes = 1.0 * options.bins_per_octave,
      .offset = offset - std::floor(offset)};
  return {{1, "samples"}, {transform, stage::Power{options.power}, pitches}};
}

}  // namespace hopsize::detail
