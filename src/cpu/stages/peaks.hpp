#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

/// Also true at the lowest bin of a plateau that falls at its other end.
template <class T>
bool is_maximum(std::span<const T> psd, std::size_t bin) {
  if (bin == 0 || !(psd[bin] > psd[bin - 1])) {
    return false;
  }
  std::size_t next = bin + 1;
  while (next < psd.size() && psd[next] == psd[bin]) {
    ++next;
  }
  return next < psd.size() && psd[next] < psd[bin];
}

struct Peak {
  double bin;
  double power;
};

/// The top of the parabola through the logarithms of a maximum and its neighbours.
template <class T>
Peak interpolate(std::span<const T> psd, int bin) {
  const double power = psd[bin];
  const double left = std::log(psd[bin - 1] / power);
  const double right = std::log(psd[bin + 1] / power);
  const double offset = (left - right) / (2 * (left + right));
  if (!std::isfinite(offset)) {
    return {static_cast<double>(bin), power};
  }
  return {bin + offset, power * std::exp((right - left) * offset / 4)};
}

template <class T>
void find_peaks(std::span<const T> psd, const stage::Peaks& axis, const PeakOptions& options,
                std::span<T> frequencies, std::span<T> powers) {
  Scratch scratch;
  const bool maxima = options.mode == PeakMode::maxima;
  int* bins = scratch.take<int>(std::ssize(psd));
  std::size_t candidates = 0;
  for (int bin = 0; bin < std::ssize(psd); ++bin) {
    if (maxima ? is_maximum(psd, bin) : !std::isnan(psd[bin])) {
      bins[candidates++] = bin;
    }
  }
  const std::size_t found = std::min(candidates, powers.size());
  std::partial_sort(bins, bins + found, bins + candidates,
                    [&](int a, int b) { return psd[a] != psd[b] ? psd[a] > psd[b] : a < b; });
  std::ranges::fill(frequencies, std::numeric_limits<T>::quiet_NaN());
  std::ranges::fill(powers, 0);
  for (std::size_t place = 0; place < found; ++place) {
    const int bin = bins[place];
    const Peak peak = maxima && options.interpolate ? interpolate(psd, bin)
                                                    : Peak{static_cast<double>(bin), psd[bin]};
    frequencies[place] = static_cast<T>((peak.bin - axis.zero_bin) * axis.bin_hertz);
    powers[place] = static_cast<T>(peak.power);
  }
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::Peaks& peaks, const Values& /*input*/) {
  pipeline.take_item = [&peaks](const Job& job, std::int64_t clip, std::span<const T> psd) {
    const std::size_t places = job.out->shape[2];
    find_peaks<T>(psd, peaks, job.peak_options, {element<T>(*job.second_out, clip, 0, 0), places},
                  {element<T>(*job.out, clip, 0, 0), places});
  };
}

}  // namespace hopsize::cpu
