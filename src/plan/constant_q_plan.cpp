#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <numeric>

#include "plan/checks.hpp"
#include "plan/framing.hpp"
#include "plan/music_plans.hpp"
#include "plan/names.hpp"
#include "plan/plans.hpp"
#include "plan/windows.hpp"

namespace hopsize::detail {
namespace {

using Wavelet = std::vector<std::complex<double>>;

/// The samples that one frame may depend on. With them, a piece fits the smallest GPU's buffer.
constexpr std::int64_t kLongestConstantQReach = 1 << 23;

/// The DFT in place, for a size that is a power of two. `turns` has its first size / 2 twiddles.
void transform_wavelet(Wavelet& values, const Wavelet& turns) {
  const std::size_t size = values.size();
  Wavelet other(size);
  // Stockham's order, which needs no reversal of bits.
  for (std::size_t run = 1; run < size; run *= 2, values.swap(other)) {
    for (std::size_t first = 0; first < size / 2; first += run) {
      for (std::size_t at = first; at < first + run; ++at) {
        other[first + at] = values[at] + values[at + size / 2];
        other[first + at + run] = (values[at] - values[at + size / 2]) * turns[first];
      }
    }
  }
}

double norm_of(std::span<const double> values, double order) {
  double largest = 0;
  for (const double value : values) {
    largest = std::max(largest, std::abs(value));
  }
  if (largest == 0 || std::isinf(order)) {
    return largest > 0 ? largest : 1;
  }
  double sum = 0;
  for (const double value : values) {
    sum += order == 1 ? std::abs(value) / largest : std::pow(std::abs(value) / largest, order);
  }
  return largest * std::pow(sum, 1 / order);
}

/// Without the smallest bins, whose magnitudes add up to less than `sparsity` of all.
stage::ComplexFilterbank::Row sparse_row(Wavelet bins, double sparsity) {
  const auto magnitude = [](const std::complex<double>& bin) { return std::sqrt(std::norm(bin)); };
  std::vector<double> sorted(bins.size());
  std::ranges::transform(bins, sorted.begin(), magnitude);
  std::ranges::sort(sorted);
  const double spared = sparsity * std::accumulate(sorted.begin(), sorted.end(), 0.0);
  std::size_t least = 0;
  for (double sum = sorted[0]; sum < spared && least + 1 < sorted.size();) {
    sum += sorted[++least];
  }
  const auto is_kept = [&](const auto& bin) { return magnitude(bin) >= sorted[least]; };
  std::ranges::replace_if(bins, std::not_fn(is_kept), std::complex<double>());
  const auto first = std::ranges::find_if(bins, is_kept);
  return {static_cast<int>(first - bins.begin()),
          {first, std::find_if(bins.rbegin(), bins.rend(), is_kept).base()}};
}

class ConstantQBuilder {
 public:
  explicit ConstantQBuilder(const AnalysisOptions& options)
      : options_(options),
        wanted_(*options.constant_q),
        rate_(options.sr),
        hop_(options.framing.hop_length.value_or(512)) {
    const double ratio = std::exp2(2.0 / wanted_.bins_per_octave);
    periods_ = wanted_.filter_scale * (ratio + 1) / (ratio - 1);
    made_.bins = wanted_.n_bins;
    made_.reach = {.hop = hop_, .bias = hop_};
  }

  stage::ConstantQ build() && {
    const int per_octave = wanted_.bins_per_octave;
    const int octaves = ceil_div(wanted_.n_bins, per_octave);
    const int spare_halvings = std::countr_zero(static_cast<unsigned>(hop_)) - (octaves - 1);
    const double room = std::ceil(std::log2(rate_ / 2 / checked_cutoff())) - 2;
    if (const int early = static_cast<int>(std::min({room, 1.0 * spare_halvings, 12.0}));
        early > 0) {
      descend(1 << early);
      // The top octave counts the frames, and its level's length is rounded up.
      made_.reach.bias += (1 << early) - 1;
    }
    for (int end = wanted_.n_bins; end > 0; end -= per_octave) {
      if (end < wanted_.n_bins && hop_ % 2 == 0 && hertz(end - 1) <= rate_ / 5) {
        descend(2);
      }
      place_octave(std::max(end - per_octave, 0), end);
    }
    find_reach();
    // The filters take time, so every refusal comes before them.
    for (const Place& place : places_) {
      add_octave(place);
    }
    return std::move(made_);
  }

 private:
  /// Of an octave.
  struct Place {
    int first_bin;
    int end_bin;
    int level;
    double rate;
    stage::Frame frame;
  };

  [[nodiscard]] double hertz(int bin) const {
    return wanted_.fmin * tuning_factor(options_.tuning + bin, wanted_.bins_per_octave);
  }

  /// Where the highest filter's band ends.
  [[nodiscard]] double checked_cutoff() const {
    const std::vector<double> window = make_window(options_.framing.window, 1000);
    const double sum = std::accumulate(window.begin(), window.end(), 0.0);
    const double bandwidth = 1000 * energy(window) / (sum * sum);
    const double cutoff = hertz(wanted_.n_bins - 1) * (1 + bandwidth / 2 / periods_);
    require(cutoff <= rate_ / 2, "n_bins=", wanted_.n_bins, " from fmin=", wanted_.fmin, " reach ",
            cutoff, " Hz, but must stay below half of sr=", rate_, ": take fewer bins");
    return cutoff;
  }

  void descend(int factor) {
    made_.resamplers.push_back(std::make_shared<Plan>(make_plan(ResampleOptions{
        .orig_sr = 1.0 * factor, .target_sr = 1, .res_type = options_.res_type, .scale = true})));
    rate_ /= factor;
    hop_ /= factor;
  }

  void place_octave(int first, int end) {
    const double longest = periods_ * rate_ / hertz(first);
    require(longest <= kMaxFftSize, "the filter at ", hertz(first), " Hz has ", longest,
            " samples, but must have at most ", kMaxFftSize,
            ": raise fmin, or take a hop_length with more factors of two");
    const int n_fft = static_cast<int>(std::bit_ceil(std::max<unsigned>(std::ceil(longest), 2)));
    weights_ += std::int64_t{n_fft / 2 + 1} * (end - first);
    require(weights_ <= kMaxWeights, "the filters of n_bins=", wanted_.n_bins,
            " must have at most ", kMaxWeights,
            " weights: take fewer bins, or a hop_length with more factors of two");
    places_.push_back({first, end, static_cast<int>(made_.resamplers.size()), rate_,
                       make_frame({.n_fft = n_fft,
                                   .hop_length = hop_,
                                   .window = {.shape = WindowShape::boxcar},
                                   .input_scale = options_.framing.input_scale,
                                   .pad_mode = options_.framing.pad_mode})});
  }

  /// The bins of a windowed complex tone, centred in its frame.
  [[nodiscard]] Wavelet spectrum_of(int bin, const Place& place, const Wavelet& turns) const {
    const int n_fft = place.frame.n_fft;
    const double length = periods_ * place.rate / hertz(bin);
    const int before = static_cast<int>(std::ceil(length / 2));
    const int count = before + static_cast<int>(length / 2);
    const std::vector<double> window = make_window(options_.framing.window, count);
    // Resampling has kept the energy, so only the filter's own length is left to scale by.
    const double gain =
        (wanted_.scale ? std::sqrt(length) : length * std::sqrt(options_.sr / place.rate)) / n_fft /
        (wanted_.norm ? norm_of(window, *wanted_.norm) : 1);
    const double angle = 2 * std::numbers::pi * hertz(bin) / place.rate;
    const std::complex<double> step = std::polar(1.0, angle);
    std::complex<double> tone = std::polar(gain, -before * angle);
    Wavelet values(n_fft);
    for (int at = 0; at < count; ++at, tone *= step) {
      values[(n_fft - count) / 2 + at] = window[at] * tone;
    }
    transform_wavelet(values, turns);
    values.resize(n_fft / 2 + 1);
    return values;
  }

  void add_octave(const Place& place) {
    Wavelet turns(place.frame.n_fft / 2);
    for (int at = 0; at < std::ssize(turns); ++at) {
      turns[at] = std::polar(1.0, -2 * std::numbers::pi * at / place.frame.n_fft);
    }
    stage::ComplexFilterbank filters;
    for (int bin = place.first_bin; bin < place.end_bin; ++bin) {
      filters.rows.push_back(sparse_row(spectrum_of(bin, place, turns), wanted_.sparsity));
    }
    std::vector<Stage> stages = {stage::Transform{place.frame}, std::move(filters)};
    made_.octaves.push_back({std::make_shared<Plan>(Values{1, "samples"}, std::move(stages)),
                             place.level, place.first_bin});
  }

  void find_reach() {
    // Around a frame's middle, at one level after another.
    Range around;
    for (int level = static_cast<int>(made_.resamplers.size()); level >= 0; --level) {
      for (const Place& place : places_) {
        const Range framed = place.level == level ? place.frame.reach.needs({0, 1}) : around;
        around = {std::min(around.begin, framed.begin), std::max(around.end, framed.end)};
      }
      if (level > 0) {
        const Reach& reach = made_.resamplers[level - 1]->passes()[0].reach;
        around = {(around.begin - (reach.block - 1)) * reach.hop + reach.first,
                  (around.end - 1) * reach.hop + reach.first + reach.span};
      }
    }
    require(around.size() <= kLongestConstantQReach, "with fmin=", wanted_.fmin,
            " and hop_length=", made_.reach.hop, " a frame depends on ", around.size(),
            " samples, but must depend on at most ", kLongestConstantQReach);
    made_.reach.first = around.begin;
    made_.reach.span = around.size();
  }

  const AnalysisOptions& options_;
  const ConstantQ& wanted_;
  /// Of the present level.
  double rate_;
  int hop_;
  /// In each filter: its Q.
  double periods_;
  std::int64_t weights_ = 0;
  std::vector<Place> places_;
  stage::ConstantQ made_;
};

void check_beside_constant_q(const AnalysisOptions& options) {
  const Framing& framing = options.framing;
  const auto refuse = [](bool is_set, const char* option) {
    require(!is_set, option, " must not be combined with a constant-Q transform (n_bins)");
  };
  require(options.spectrum == Spectrum::complex || options.spectrum == Spectrum::power,
          "spectrum=\"", name_of(options.spectrum),
          "\" must be \"complex\" or \"power\" for a constant-Q transform");
  refuse(!framing.window.values.empty(), "a window of given values");
  refuse(framing.win_length.has_value(), "win_length");
  refuse(framing.window_align != WindowAlign::center, "window_align");
  refuse(framing.padding != Padding::center, "padding");
  refuse(framing.pad_left != 0 || framing.pad_right != 0, "pad_left or pad_right");
  refuse(framing.pad_end != 0 || framing.min_length != 0 || framing.length_multiple != 1,
         "pad_end, min_length or length_multiple");
  refuse(framing.preemphasis != 0 || framing.frame_preemphasis != 0, "preemphasis");
  refuse(framing.detrend != Detrend::none, "detrend");
  refuse(framing.last_frame != LastFrame::keep, "last_frame");
  refuse(options.input_sr.value_or(options.sr) != options.sr, "input_sr");
  refuse(options.dither.deviation != 0, "dither");
  refuse(options.mel.has_value(), "n_mels");
  refuse(options.log && options.log->top, "log_top");
  refuse(options.standardize.has_value(), "standardize");
  refuse(options.deltas || options.stack, "deltas or stack");
  refuse(options.fixed_frames.has_value(), "fixed_frames");
}

}  // namespace

double tuning_factor(double tuning, int bins_per_octave) {
  return std::exp2(tuning / bins_per_octave);
}

void require_order(std::string_view option, std::optional<double> order) {
  require(order.value_or(1) >= 1.0 / 16, option, "=", order.value_or(1),
          " must be none, infinite, or a number from 0.0625 up");
}

stage::ConstantQ make_constant_q(const AnalysisOptions& options) {
  const ConstantQ& wanted = *options.constant_q;
  check_beside_constant_q(options);
  require_between("hop_length", options.framing.hop_length.value_or(1), 1, kMaxStep);
  require_between("bins_per_octave", wanted.bins_per_octave, 1, kMaxFilters);
  require_between("n_bins", wanted.n_bins, 1, std::min(32 * wanted.bins_per_octave, kMaxFilters));
  require_positive("fmin", wanted.fmin);
  require_between("tuning", options.tuning, -wanted.bins_per_octave, wanted.bins_per_octave);
  require_positive("filter_scale", wanted.filter_scale);
  require_order("the filters' norm", wanted.norm);
  require(wanted.sparsity >= 0 && wanted.sparsity < 1, "sparsity=", wanted.sparsity,
          " must be at least 0 and less than 1");
  return ConstantQBuilder(options).build();
}

}  // namespace hopsize::detail
