#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/reference.hpp"

namespace hopsize::test::reference {
namespace {

Table dense_matrix(const std::vector<Filter>& filters, int bins) {
  Table matrix;
  for (const Filter& filter : filters) {
    std::ranges::copy(filter.weights, matrix.emplace_back(bins).begin() + filter.first_bin);
  }
  return matrix;
}

Table compressed(Table frames, const Logarithm& log) {
  double largest = -HUGE_VAL;
  for (Samples& frame : frames) {
    for (double& x : frame) {
      x = std::max(x + log.epsilon, log.floor);
      x = log.multiplier * (log.base == LogBase::e ? std::log(x) : std::log10(x));
      largest = std::max(largest, x);
    }
  }
  for (Samples& frame : frames) {
    for (double& x : frame) {
      x = (std::max(x, largest - log.top.value_or(HUGE_VAL)) + log.shift) / log.divisor;
    }
  }
  return frames;
}

Table dct_matrix(const AnalysisOptions& options, int bands) {
  const Cepstrum& cepstrum = *options.cepstrum;
  const int offset =
      cepstrum.lifter_offset.value_or(options.mel && options.mel->scale == MelScale::kaldi ? 0 : 1);
  Table matrix(cepstrum.n_mfcc);
  for (int k = 0; k < cepstrum.n_mfcc; ++k) {
    double gain = 2;
    if (cepstrum.orthonormal) {
      gain *= std::sqrt(1.0 / ((k == 0 ? 4 : 2) * bands));
    }
    if (cepstrum.lifter > 0) {
      gain *= 1 + cepstrum.lifter / 2 * std::sin(std::numbers::pi * (k + offset) / cepstrum.lifter);
    }
    for (int n = 0; n < bands; ++n) {
      matrix[k].push_back(gain * std::cos(std::numbers::pi * k * (n + 0.5) / bands));
    }
  }
  return matrix;
}

int band_count(const AnalysisOptions& options) {
  if (options.spectrum == Spectrum::none) {
    return options.framing.n_fft;
  }
  if (options.mel) {
    return options.mel->n_mels;
  }
  return options.filters.empty() ? options.framing.n_fft / 2 + 1
                                 : static_cast<int>(options.filters.size());
}

Table real_features(const AnalysisOptions& options, Table frames) {
  if (options.spectrum == Spectrum::none) {
    return frames;
  }
  const int n_fft = options.framing.n_fft;
  frames = powers(frames, options.power, options.power_epsilon);
  if (options.mel) {
    frames = filtered(frames, mel_matrix(*options.mel, options.sr, n_fft));
  }
  if (!options.filters.empty()) {
    frames = filtered(frames, dense_matrix(options.filters, n_fft / 2 + 1));
  }
  if (options.log) {
    frames = compressed(frames, *options.log);
  }
  if (options.cepstrum) {
    frames = filtered(frames, dct_matrix(options, band_count(options)));
  }
  return options.standardize ? standardized(frames, *options.standardize) : frames;
}

std::int64_t result_frames(const AnalysisOptions& options, std::int64_t samples) {
  const std::int64_t all = std::ssize(frames(Samples(samples), options.framing));
  const bool drops = options.framing.last_frame == LastFrame::drop && all > 0;
  return options.fixed_frames ? *options.fixed_frames : all - (drops ? 1 : 0);
}

void analyze_clip(const AnalysisOptions& options, const Samples& clip, Array& out,
                  std::int64_t index) {
  Table valid = frames(clip, options.framing);
  if (options.framing.last_frame != LastFrame::keep && !valid.empty()) {
    valid.pop_back();
  }
  valid.resize(std::min<std::int64_t>(std::ssize(valid), out.shape[1]));
  if (options.spectrum == Spectrum::complex) {
    const Dft dft(options.framing.n_fft);
    for (std::int64_t t = 0; t < std::ssize(valid); ++t) {
      std::ranges::copy(dft.forward(valid[t]), &out.at(index, t, 0));
    }
    return;
  }
  valid = real_features(options, valid);
  for (std::int64_t t = 0; t < std::ssize(valid); ++t) {
    std::ranges::copy(valid[t], &out.at(index, t, 0));
  }
}

}  // namespace

Array analyze(const AnalysisOptions& options, const Array& signal,
              std::span<const std::int64_t> lengths, std::optional<std::int64_t> pad_to) {
  Array out{{signal.shape[1], result_frames(options, pad_to.value_or(signal.shape[2])),
             options.cepstrum ? options.cepstrum->n_mfcc : band_count(options)}};
  if (options.fixed_frames && options.log) {
    std::ranges::fill(out.values, options.log->shift / options.log->divisor);
  }
  for (std::int64_t index = 0; index < signal.shape[1]; ++index) {
    Samples clip = signal.row(0, index);
    clip.resize(lengths.empty() ? clip.size() : lengths[index]);
    clip.resize(pad_to.value_or(std::ssize(clip)));
    analyze_clip(options, clip, out, index);
  }
  return options.layout == Layout::frames_last ? transposed(out) : out;
}

Array band_levels(const BandOptions& options, const Array& signal) {
  const int n_fft = options.framing.n_fft;
  const Samples w = window(options.framing.window, options.framing.win_length.value_or(n_fft));
  const double window_energy = std::transform_reduce(w.begin(), w.end(), w.begin(), 0.0);
  const Array spectra = analyze({.framing = options.framing}, signal);
  const auto level = [&](const Complex* bins, double low, double high) {
    double power = 0;
    double magnitude = 0;
    double count = 0;
    for (int k = 0; k <= n_fft / 2; ++k) {
      if (const double f = k * options.sr / n_fft; low < f && f <= high) {
        power += (2 * k == n_fft ? 1 : 2) * std::norm(bins[k]);
        magnitude += std::abs(bins[k]);
        ++count;
      }
    }
    const double decibels = options.measure == BandMeasure::dbfs
                                ? 10 * std::log10(2 * power / (n_fft * window_energy))
                                : 10 * std::log10(magnitude * magnitude / (n_fft * count)) + 20;
    return options.measure == BandMeasure::magnitude ? magnitude
                                                     : std::max(decibels, options.floor_db);
  };
  Array out{{spectra.shape[0], std::ssize(options.edges) - 1, spectra.shape[1]}};
  for (std::int64_t clip = 0; clip < out.shape[0]; ++clip) {
    for (std::int64_t b = 0; b < out.shape[1]; ++b) {
      for (std::int64_t t = 0; t < out.shape[2]; ++t) {
        out.at(clip, b, t) = level(&spectra.at(clip, t, 0), options.edges[b], options.edges[b + 1]);
      }
    }
  }
  return out;
}

}  // namespace hopsize::test::reference
