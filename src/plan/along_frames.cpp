#include "plan/along_frames.hpp"

#include <numeric>

#include "plan/checks.hpp"

namespace hopsize::detail {
namespace {

Plan of_features(int values, int frames, std::vector<Stage> stages) {
  constexpr int kMostStacked = 1 << 20;
  require_between("a frame's values", values, 1, kMostStacked / frames);
  return {{values}, std::move(stages), {Layout::frames_last}};
}

}  // namespace

Plan make_plan(const DeltaOptions& options) {
  const int width = options.width;
  require(width >= 3 && width <= 1001 && width % 2 == 1, "width=", width,
          " must be odd, and from 3 to 1001");
  require_between("order", options.order, 1, std::min(width - 1, 8));
  // Only the highest of the polynomials that are orthogonal over the frames has that derivative.
  std::vector<double> lower(width);
  std::vector<double> weights(width, 1);
  double lower_squares = 1;
  double squares = width;
  double factorial = 1;
  for (int degree = 1; degree <= options.order; ++degree) {
    for (int frame = 0; frame < width; ++frame) {
      const int lag = frame - width / 2;
      lower[frame] = lag * weights[frame] - squares / lower_squares * lower[frame];
    }
    std::swap(lower, weights);
    lower_squares = squares;
    squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
    factorial *= degree;
  }
  for (double& weight : weights) {
    weight *= factorial / squares;
  }
  return of_features(options.values, width,
                     {stage::Stack{width, 1}, stage::Deltas{width, std::move(weights)}});
}

Plan make_plan(const FluxOptions& options) {
  require_between("lag", options.lag, 1, 1000);
  require_between("max_size", options.max_size, 1, 1000);
  require_between("n_fft // (2 * hop_length)", options.delay, 0, 1000);
  const int frames = 2 * (options.lag + options.delay) + 1;
  return of_features(options.values, frames,
                     {stage::Stack{frames, 1}, stage::Flux{frames, options.lag, options.max_size}});
}

Plan followed_by_flux(const Plan& features, FluxOptions options) {
  options.values = features.output().count;
  const Plan flux = make_plan(options);
  std::vector<Stage> stages(features.stages().begin(), features.stages().end());
  stages.insert(stages.end(), flux.stages().begin(), flux.stages().end());
  Plan whole(features.input(), std::move(stages), flux);
  whole.warnings = features.warnings;
  return whole;
}

Plan make_plan(const PcenOptions& options) {
  require(options.b >= 0 && options.b <= 1, "b=", options.b, " must be from 0 to 1");
  require_not_negative("gain", options.gain);
  require_not_negative("bias", options.bias);
  require_not_negative("power", options.power);
  require_positive("eps", options.eps);
  return of_features(options.values, 1, {static_cast<const stage::Pcen&>(options)});
}

}  // namespace hopsize::detail
