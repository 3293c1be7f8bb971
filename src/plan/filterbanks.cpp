#include "plan/filterbanks.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "plan/checks.hpp"
#include "plan/mel_scale.hpp"
#include "plan/names.hpp"

namespace hopsize::detail {
namespace {

// Triangle m rises from corner m to corner m + 1 and falls to corner m + 2. In hertz.
std::vector<double> triangle_corners(const MelFilters& mel, double fmax) {
  const double lowest = to_mels(mel.fmin, mel.scale);
  const double step = (to_mels(fmax, mel.scale) - lowest) / (mel.n_mels + 1);
  std::vector<double> corners = {mel.fmin};
  for (int m = 1; m <= mel.n_mels; ++m) {
    corners.push_back(to_hertz(lowest + m * step, mel.scale));
  }
  corners.push_back(fmax);
  return corners;
}

Filter trimmed(int first_bin, std::span<const double> weights) {
  while (!weights.empty() && weights.back() == 0) {
    weights = weights.first(weights.size() - 1);
  }
  while (!weights.empty() && weights.front() == 0) {
    weights = weights.subspan(1);
    ++first_bin;
  }
  return {.first_bin = weights.empty() ? 0 : first_bin,
          .weights = {weights.begin(), weights.end()}};
}

/// Dividing by the peak first keeps a large order from underflowing.
void scale_to_unit_norm(std::vector<double>& weights, double order) {
  const double peak = weights.empty() ? 0 : std::ranges::max(weights);
  if (peak == 0) {
    return;
  }
  double sum = 0;
  for (const double weight : weights) {
    sum += std::pow(weight / peak, order);
  }
  for (double& weight : weights) {
    weight /= peak * std::pow(sum, 1 / order);
  }
}

}  // namespace

std::vector<Filter> make_mel_filters(const MelFilters& mel, double sr, int n_fft) {
  require_between("n_mels", mel.n_mels, 1, kMaxFilters);
  require_known(mel.scale, "the mel scale");
  require_known(mel.norm, "the mel norm");
  require(mel.norm_order.value_or(1) > 0, "the mel norm's order=", mel.norm_order.value_or(1),
          " must be positive");
  const double fmax = mel.fmax.value_or(sr / 2);
  require_not_negative("fmin", mel.fmin);
  require_finite("fmax", fmax);
  require(mel.fmin < fmax, "fmin=", mel.fmin, " must be below fmax=", fmax);

  const std::vector<double> corners = triangle_corners(mel, fmax);
  require(std::ranges::adjacent_find(corners, std::greater_equal{}) == corners.end(),
          "fmin=", mel.fmin, " and fmax=", fmax, " must be further apart for n_mels=", mel.n_mels);
  const auto on_linear_axis = [&](double hertz) {
    return mel.scale == MelScale::kaldi ? to_mels(hertz, mel.scale) : hertz;
  };
  std::vector<double> bins(n_fft / 2 + 1);
  for (int k = 0; k < std::ssize(bins); ++k) {
    bins[k] = on_linear_axis(k * sr / n_fft);
  }

  std::vector<Filter> filters;
  std::vector<double> weights;
  for (int m = 0; m < mel.n_mels; ++m) {
    const double left = on_linear_axis(corners[m]);
    const double peak = on_linear_axis(corners[m + 1]);
    const double right = on_linear_axis(corners[m + 2]);
    const double height = mel.norm == MelNorm::slaney ? 2 / (corners[m + 2] - corners[m]) : 1;
    const auto first = std::ranges::upper_bound(bins, left);
    weights.clear();
    for (auto bin = first; bin != bins.end() && *bin < right; ++bin) {
      weights.push_back(height *
                        std::min((*bin - left) / (peak - left), (right - *bin) / (right - peak)));
    }
    if (mel.norm_order) {
      scale_to_unit_norm(weights, *mel.norm_order);
    }
    filters.push_back(trimmed(static_cast<int>(first - bins.begin()), weights));
  }
  return filters;
}

std::optional<std::string> empty_mel_warning(std::span<const Filter> filters, int n_fft) {
  const auto empty =
      std::ranges::count_if(filters, [](const Filter& filter) { return filter.weights.empty(); });
  if (empty == 0) {
    return std::nullopt;
  }
  return message(empty, " of the ", filters.size(), " mel filters are empty at n_fft=", n_fft,
                 ", so their rows are constant: use fewer n_mels or a larger n_fft, and keep fmax "
                 "at most sr/2");
}

std::vector<Filter> make_custom_filters(std::span<const Filter> filters, int bins) {
  require(std::ssize(filters) <= kMaxFilters, "there are ", filters.size(),
          " filters; there must be at most ", kMaxFilters);
  std::vector<Filter> result;
  std::int64_t total = 0;
  for (const Filter& filter : filters) {
    require(filter.first_bin >= 0 && std::ssize(filter.weights) <= bins - filter.first_bin,
            "filter ", result.size(), " has ", filter.weights.size(),
            " weights from first_bin=", filter.first_bin, "; it must lie within the ", bins,
            " bins");
    total += std::ssize(filter.weights);
    require(total <= kMaxWeights, "the first ", result.size() + 1, " filters have ", total,
            " weights; a filterbank must have at most ", kMaxWeights);
    for (const double weight : filter.weights) {
      require_finite("a filter weight", weight);
    }
    result.push_back(trimmed(filter.first_bin, filter.weights));
  }
  return result;
}

}  // namespace hopsize::detail
