// Welch's density, its peaks, and decibels.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/reference.hpp"

namespace hopsize::test::reference {
namespace {

bool is_maximum(const Samples& psd, std::size_t bin) {
  std::size_t next = bin + 1;
  while (next < psd.size() && psd[next] == psd[bin]) {
    ++next;
  }
  return bin > 0 && psd[bin - 1] < psd[bin] && next < psd.size() && psd[next] < psd[bin];
}

struct Peak {
  double bin = 0;
  double power = 0;
};

Peak vertex(const Samples& psd, std::size_t bin) {
  const double left = std::log(psd[bin - 1]);
  const double middle = std::log(psd[bin]);
  const double right = std::log(psd[bin + 1]);
  const double slope = (right - left) / 2;
  const double curvature = left - 2 * middle + right;
  return {bin - slope / curvature, std::exp(middle - slope * slope / (2 * curvature))};
}

}  // namespace

Array welch_spectra(const WelchOptions& options, const Array& signal) {
  const int nperseg = options.nperseg;
  const int hop = nperseg - options.noverlap.value_or(nperseg / 2);
  const int nfft = options.nfft.value_or(nperseg);
  const Samples weights = window(options.window, nperseg);
  const Dft dft(nfft);
  Array spectra{{signal.shape[1], 1 + (signal.shape[2] - nperseg) / hop, nfft / 2 + 1}};
  for (std::int64_t clip = 0; clip < spectra.shape[0]; ++clip) {
    const Samples samples = signal.row(0, clip);
    for (std::int64_t t = 0; t < spectra.shape[1]; ++t) {
      const auto start = samples.begin() + t * hop;
      Samples segment = detrended(Samples(start, start + nperseg), options.detrend);
      std::ranges::transform(segment, weights, segment.begin(), std::multiplies());
      segment.resize(nfft);
      std::ranges::copy(dft.forward(segment), &spectra.at(clip, t, 0));
    }
  }
  return spectra;
}

Array welch_of_spectra(const WelchOptions& options, const Array& spectra) {
  const Samples w = window(options.window, options.nperseg);
  double divisor = 1;
  if (options.scaling == Scaling::density) {
    divisor = options.fs * std::transform_reduce(w.begin(), w.end(), w.begin(), 0.0);
  } else if (options.scaling == Scaling::spectrum) {
    divisor = std::pow(std::reduce(w.begin(), w.end()), 2);
  }
  const auto [clips, frames, bins] = spectra.shape;
  const bool has_nyquist = options.nfft.value_or(options.nperseg) % 2 == 0;
  Array psd{{1, clips, bins}};
  for (std::int64_t clip = 0; clip < clips; ++clip) {
    for (std::int64_t t = 0; t < frames; ++t) {
      for (std::int64_t k = 0; k < bins; ++k) {
        const double sides = k == 0 || (has_nyquist && k == bins - 1) ? 1 : 2;
        psd.at(0, clip, k) += sides * std::norm(spectra.at(clip, t, k)) / frames / divisor;
      }
    }
  }
  return psd;
}

Array welch(const WelchOptions& options, const Array& signal) {
  return welch_of_spectra(options, welch_spectra(options, signal));
}

Array peaks(const Array& psd, double bin_hertz, std::int64_t k, const PeakOptions& options) {
  Array out{{2, psd.shape[1], k}};
  for (std::int64_t clip = 0; clip < psd.shape[1]; ++clip) {
    const Samples row = psd.row(0, clip);
    std::vector<std::size_t> bins;
    for (std::size_t bin = 0; bin < row.size(); ++bin) {
      if (options.mode == PeakMode::bins ? !std::isnan(row[bin]) : is_maximum(row, bin)) {
        bins.push_back(bin);
      }
    }
    std::ranges::stable_sort(bins, std::greater(), [&](std::size_t bin) { return row[bin]; });
    for (std::int64_t place = 0; place < k; ++place) {
      Peak peak = {std::nan(""), 0};
      if (place < std::ssize(bins)) {
        const std::size_t bin = bins[place];
        const bool refine = options.interpolate && row[bin - 1] > 0 && row[bin + 1] > 0;
        peak = refine ? vertex(row, bin) : Peak{static_cast<double>(bin), row[bin]};
      }
      out.at(0, clip, place) = peak.bin * bin_hertz;
      out.at(1, clip, place) = peak.power;
    }
  }
  return out;
}

Array decibels(const DecibelOptions& options, const Array& values, bool is_complex) {
  const auto level = [&](double x) {
    return options.multiplier * std::log10(std::max(x, options.amin));
  };
  const auto size = [&](Complex x) {
    return options.absolute || is_complex ? std::abs(x) : x.real();
  };
  Array out{values.shape};
  for (std::int64_t row = 0; row < values.shape[1]; ++row) {
    const std::span in(&values.at(0, row, 0), values.shape[2]);
    double largest = 0;
    for (const Complex& x : in) {
      largest = std::fmax(largest, size(x));
    }
    Samples levels;
    double top = -HUGE_VAL;
    for (const Complex& x : in) {
      levels.push_back(level(size(x)) - level(options.ref.value_or(largest)));
      top = std::fmax(top, levels.back());
    }
    for (std::int64_t i = 0; i < values.shape[2]; ++i) {
      out.at(0, row, i) = std::max(levels[i], top - options.top_db.value_or(HUGE_VAL));
    }
  }
  return out;
}

}  // namespace hopsize::test::reference
