#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "hopsize/analysis.hpp"
#include "plan/checks.hpp"
#include "plan/framing.hpp"
#include "plan/names.hpp"
#include "plan/windows.hpp"

namespace hopsize {
namespace detail {
namespace {

void check_edges(std::span<const double> edges, double sr) {
  require(edges.size() >= 2 && std::ssize(edges) <= kMaxFilters + 1, "edges has ", edges.size(),
          " values; it must have from 2 to ", kMaxFilters + 1);
  for (const double edge : edges) {
    require_not_negative("a band edge", edge);
  }
  for (std::size_t b = 0; b + 1 < edges.size(); ++b) {
    require(edges[b] < edges[b + 1], "edges must rise, but ", edges[b + 1], " follows ", edges[b]);
    require(edges[b] < sr / 2, "the band from ", edges[b], " to ", edges[b + 1],
            " Hz holds no bin at any n_fft: it must start below sr/2 = ", sr / 2, " Hz");
  }
}

// From this size on, bins lie no further apart than the narrowest band is wide.
double sufficient_n_fft(std::span<const double> edges, double sr) {
  double narrowest = sr;
  for (std::size_t b = 0; b + 1 < edges.size(); ++b) {
    narrowest = std::min(narrowest, std::min(edges[b + 1], sr / 2) - edges[b]);
  }
  return std::ceil(sr / narrowest);
}

// Band b is the bins from result[b] to just before result[b + 1].
std::vector<int> band_bounds(std::span<const double> edges, double sr, int n_fft) {
  std::vector<int> bounds;
  int bin = 0;
  for (const double edge : edges) {
    while (bin <= n_fft / 2 && (edge >= sr / 2 || bin * sr / n_fft <= edge)) {
      ++bin;
    }
    if (!bounds.empty() && bounds.back() == bin) {
      const double needed = sufficient_n_fft(edges, sr);
      throw std::invalid_argument(message(
          "the band from ", edges[bounds.size() - 1], " to ", edge, " Hz holds no bin at n_fft=",
          n_fft, " and sr=", sr, "; n_fft=", needed, " or more gives every band one",
          needed > kMaxFftSize ? message(", but the limit is ", kMaxFftSize, ": widen it") : ""));
    }
    bounds.push_back(bin);
  }
  return bounds;
}

// Each measure's constant factors go into the weights, which leaves a plain logarithm.
Filter band_filter(BandMeasure measure, int first_bin, int end_bin, int n_fft,
                   double window_energy) {
  Filter filter = {.first_bin = first_bin};
  for (int bin = first_bin; bin < end_bin; ++bin) {
    if (measure == BandMeasure::dbfs) {
      filter.weights.push_back(2 * one_sided_weight(bin, n_fft) / (n_fft * window_energy));
    } else if (measure == BandMeasure::magnitude_db) {
      filter.weights.push_back(10 / std::sqrt(static_cast<double>(n_fft) * (end_bin - first_bin)));
    } else {
      filter.weights.push_back(1);
    }
  }
  return filter;
}

}  // namespace
}  // namespace detail

AnalysisOptions band_levels(const BandOptions& options) {
  detail::require_positive("sr", options.sr);
  detail::require_known(options.measure, "measure");
  detail::require_between("floor_db", options.floor_db, -detail::kMaxDecibels,
                          detail::kMaxDecibels);
  detail::check_edges(options.edges, options.sr);
  const stage::FrameShape shape = detail::make_frame_shape(options.framing);
  const double window_energy = detail::energy(shape.window);
  const bool of_power = options.measure == BandMeasure::dbfs;
  detail::require(!of_power || window_energy > 0, "the window must not be all zeros for dbfs");

  AnalysisOptions result = {.sr = options.sr,
                            .framing = options.framing,
                            .spectrum = Spectrum::power,
                            .power = of_power ? 2.0 : 1.0,
                            .layout = Layout::frames_last};
  const std::vector<int> bounds = detail::band_bounds(options.edges, options.sr, shape.n_fft);
  for (std::size_t b = 0; b + 1 < bounds.size(); ++b) {
    result.filters.push_back(
        detail::band_filter(options.measure, bounds[b], bounds[b + 1], shape.n_fft, window_energy));
  }
  if (options.measure != BandMeasure::magnitude) {
    const double multiplier = of_power ? 10 : 20;
    result.log = Logarithm{.base = LogBase::ten,
                           .multiplier = multiplier,
                           .floor = std::pow(10, options.floor_db / multiplier)};
  }
  return result;
}

}  // namespace hopsize
