#include <algorithm>
#include <cmath>

#include "plan/checks.hpp"
#include "plan/framing.hpp"
#include "plan/names.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {
namespace {

void require_share(const char* name, double value) {
  require(value > 0 && value < 1, name, "=", value, " must lie between 0 and 1");
}

/// librosa's: an octave takes the bin below it too, and leaves out its own last one.
std::vector<stage::Describe::Band> octave_bands(const stage::Describe& own, double sr) {
  require_positive("contrast_fmin", own.contrast_fmin);
  require_between("contrast_bands", own.contrast_bands, 1, 64);
  require_share("contrast_quantile", own.contrast_quantile);
  require_known(own.contrast_scale, "contrast_scale");
  const std::vector<double>& hertz = own.frequencies;
  std::vector<stage::Describe::Band> bands;
  for (int band = 0; band <= own.contrast_bands; ++band) {
    const double high = std::ldexp(own.contrast_fmin, band);
    const double low = band == 0 ? 0 : high / 2;
    auto first = std::ranges::lower_bound(hertz, low);
    auto end = std::ranges::upper_bound(hertz, high);
    const bool is_last = band == own.contrast_bands;
    require(low < sr / 2 && end - first > (band == 0 ? 1 : 0), "the contrast's band from ", low,
            " to ", high, " Hz has too few bins below sr / 2 = ", sr / 2,
            ": use another fmin, fewer bands or a larger n_fft");
    first -= first == hertz.begin() ? 0 : 1;
    end = is_last ? hertz.end() : end;
    const int covered = static_cast<int>(end - first);
    const int bins = is_last ? covered : covered - 1;
    const auto ends = static_cast<int>(std::nearbyint(own.contrast_quantile * covered));
    bands.push_back({static_cast<int>(first - hertz.begin()), bins, std::clamp(ends, 1, bins)});
  }
  return bands;
}

}  // namespace

stage::Describe make_describe(const AnalysisOptions& options) {
  require(options.spectrum == Spectrum::power && options.power == 2 && !options.constant_q &&
              !options.chroma,
          "descriptors need spectrum=\"power\" and power=2, and no n_bins or n_chroma");
  stage::Describe own{options.descriptors};
  require_not_negative("crossing_threshold", own.crossing_threshold);
  require_positive("bandwidth_power", own.bandwidth_power);
  require_share("roll_percent", own.roll_percent);
  require_positive("flatness_floor", own.flatness_floor);
  require_positive("flatness_power", own.flatness_power);

  Framing plain = options.framing;
  plain.window = {.shape = WindowShape::boxcar};
  plain.detrend = Detrend::none;
  plain.frame_preemphasis = 0;
  own.samples = make_frame(plain);
  own.n_fft = std::exchange(own.samples.n_fft, own.samples.win_length());
  own.samples.window_offset = 0;

  const int bins = own.n_fft / 2 + 1;
  for (const double hertz : own.frequencies) {
    require_finite("frequencies", hertz);
  }
  if (own.frequencies.empty()) {
    own.bin_hertz = options.sr / own.n_fft;
    for (int bin = 0; bin < bins; ++bin) {
      own.frequencies.push_back(bin * own.bin_hertz);
    }
  }
  require(std::ssize(own.frequencies) == bins && std::ranges::is_sorted(own.frequencies),
          "frequencies has ", own.frequencies.size(), " values, but must rise over ", bins,
          " bins");
  if (own.spectral_contrast) {
    own.bands = octave_bands(own, options.sr);
  }
  return own;
}

Plan describe_magnitudes(const AnalysisOptions& options) {
  stage::Describe own = make_describe(options);
  require(!own.zero_crossing_rate, "zero_crossing_rate needs samples, not a spectrogram");
  own.takes_magnitudes = true;
  const Values bins = {own.n_fft / 2 + 1, "bins"};
  return {bins, {std::move(own)}, {options.layout}};
}

}  // namespace hopsize::detail
