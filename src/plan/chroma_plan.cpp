#include <algorithm>
#include <cmath>

#include "plan/checks.hpp"
#include "plan/filterbanks.hpp"
#include "plan/music_plans.hpp"

namespace hopsize::detail {
namespace {

constexpr int kMostClasses = 1200;

/// Each bin's unit of weight is spread over the classes near its pitch, by a Gaussian as wide as
/// the bin or as a class.
std::vector<Filter> fourier_chroma(const Chroma& chroma, double sr, int n_fft, double tuning) {
  const int classes = chroma.n_chroma;
  const int bins = n_fft / 2 + 1;
  require(std::int64_t{classes} * bins <= kMaxWeights, "n_chroma=", classes, " times the ", bins,
          " bins of n_fft must be at most ", kMaxWeights);
  require_between("tuning", tuning, -classes, classes);
  require_finite("ctroct", chroma.ctroct);
  require_positive("octwidth", chroma.octwidth.value_or(1));
  require(chroma.window.empty(), "chroma_window is only for a constant-Q transform (n_bins)");
  // In classes above A0. Bin 0 has no pitch, and is put an octave and a half below bin 1.
  const auto pitch = [&](int bin) {
    const double octaves = std::log2(std::max(bin, 1) * sr / n_fft / 27.5) - (bin == 0 ? 1.5 : 0);
    return classes * octaves - tuning;
  };
  const double half = std::nearbyint(classes / 2.0);
  const int first_class = chroma.base_c ? 3 * (classes / 12) : 0;
  std::vector<Filter> filters(classes, {0, std::vector<double>(bins)});
  std::vector<double> shares(classes);
  for (int bin = 0; bin < bins; ++bin) {
    const double own = pitch(bin);
    const double width = bin + 1 < n_fft ? std::max(pitch(bin + 1) - own, 1.0) : 1;
    double squares = 0;
    for (int row = 0; row < classes; ++row) {
      const double above = own - (row + first_class) + half;
      const double distance = (above - classes * std::floor(above / classes) - half) / width;
      shares[row] = std::exp(-2 * distance * distance);
      squares += shares[row] * shares[row];
    }
    const double height = chroma.octwidth ? (own / classes - chroma.ctroct) / *chroma.octwidth : 0;
    const double scale = std::exp(-height * height / 2) / std::sqrt(squares);
    for (int row = 0; row < classes; ++row) {
      // Smaller shares change no sum of a frame's largest class, and would make slow subnormals.
      // The zeros stay, so that every tuning has the same GPU kernel.
      filters[row].weights[bin] = shares[row] > 1e-10 ? shares[row] * scale : 0;
    }
  }
  return filters;
}

/// Each class sums the bins around it, in every octave.
std::vector<Filter> constant_q_chroma(const Chroma& chroma, const ConstantQ& bins) {
  const int classes = chroma.n_chroma;
  require(bins.bins_per_octave > 0 && bins.bins_per_octave % classes == 0,
          "bins_per_octave=", bins.bins_per_octave, " must be a multiple of n_chroma=", classes);
  require_between("n_bins", bins.n_bins, 1, std::min(kMaxFilters, kMaxWeights / classes));
  require_positive("fmin", bins.fmin);
  require(std::ssize(chroma.window) <= bins.n_bins, "the chroma's window has ",
          chroma.window.size(), " values, but must have at most one for each of the ", bins.n_bins,
          " bins");
  const int merged = bins.bins_per_octave / classes;
  const double note = 12 * std::log2(bins.fmin / 440) + 69;
  const double semitones = note - 12 * std::floor(note / 12) - (chroma.base_c ? 0 : 9);
  const int lowest_class = static_cast<int>(std::nearbyint(semitones * classes / 12)) + classes;
  const std::vector<double> window = chroma.window.empty() ? std::vector{1.0} : chroma.window;
  const int taps = static_cast<int>(window.size());
  std::vector<Filter> filters(classes, {0, std::vector<double>(bins.n_bins)});
  for (int bin = 0; bin < bins.n_bins; ++bin) {
    Filter& filter = filters[((bin + merged / 2) / merged + lowest_class) % classes];
    const int first = bin - (taps - 1) / 2;
    for (int at = std::max(first, 0); at < std::min(first + taps, bins.n_bins); ++at) {
      filter.weights[at] += window[at - first];
    }
  }
  return make_custom_filters(filters, bins.n_bins);
}

}  // namespace

void add_chroma(std::vector<Stage>& stages, const AnalysisOptions& options) {
  const Chroma& chroma = *options.chroma;
  require(options.spectrum == Spectrum::power,
          "spectrum must be \"power\" for the step \"chroma\"");
  require(!options.mel && options.filters.empty(),
          "n_chroma must not be combined with n_mels or filters");
  require_between("n_chroma", chroma.n_chroma, 1, kMostClasses);
  require_order("the chroma's norm", chroma.norm);
  require_finite("the chroma's threshold", chroma.threshold.value_or(0));
  stages.emplace_back(stage::Filterbank{
      options.constant_q
          ? constant_q_chroma(chroma, *options.constant_q)
          : fourier_chroma(chroma, options.sr, options.framing.n_fft, options.tuning),
      "classes"});
  if (chroma.norm || chroma.threshold) {
    stages.emplace_back(stage::UnitNorm{chroma.norm, chroma.threshold});
  }
}

Plan make_chroma_plan(const AnalysisOptions& options) {
  require(options.chroma.has_value(), "n_chroma must be an integer, not None");
  require_positive("sr", options.sr);
  require_between("n_fft", options.framing.n_fft, 2, kMaxFftSize);
  std::vector<Stage> stages;
  add_chroma(stages, options);
  const int bins = options.constant_q ? options.constant_q->n_bins : options.framing.n_fft / 2 + 1;
  return {{bins, "bins"}, std::move(stages), {options.layout}};
}

}  // namespace hopsize::detail
