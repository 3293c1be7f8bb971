#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include "support/reference.hpp"

namespace hopsize::test::reference {
namespace {

// `x` runs from 0 to 1 across the window.
double window_value(const Window& window, double x) {
  const double angle = 2 * std::numbers::pi * x;
  const double hann = std::pow(std::sin(angle / 2), 2);
  switch (window.shape) {
    case WindowShape::hann:
      return hann;
    case WindowShape::hamming:
      return 0.54 - 0.46 * std::cos(angle);
    case WindowShape::blackman:
      return 0.42 - 0.5 * std::cos(angle) + 0.08 * std::cos(2 * angle);
    case WindowShape::povey:
      return std::pow(hann, 0.85);
    case WindowShape::kaiser:
      return std::cyl_bessel_i(0, window.beta * std::sqrt(1 - std::pow(2 * x - 1, 2))) /
             std::cyl_bessel_i(0, window.beta);
    case WindowShape::boxcar:
      return 1;
    default:
      throw std::logic_error("the Python tests hold the other windows to SciPy's");
  }
}

double padded_sample(const Samples& clip, std::int64_t n, PadMode mode) {
  const std::int64_t last = std::ssize(clip) - 1;
  if (mode == PadMode::constant) {
    return n < 0 || n > last ? 0 : clip[n];
  }
  if (mode == PadMode::edge || last == 0) {
    return clip[std::clamp<std::int64_t>(n, 0, last)];
  }
  const int repeated = mode == PadMode::symmetric ? 1 : 0;
  while (n < 0 || n > last) {
    n = n < 0 ? -n - repeated : 2 * last - n + repeated;
  }
  return clip[n];
}

double mean(const Samples& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / std::ssize(values);
}

// The `span` samples at each hop that lie wholly in the clip, from `skip` on, `length` of them.
Table cut(const Samples& clip, int span, int hop, int skip, int length) {
  Table pieces;
  for (std::int64_t start = 0; start + span <= std::ssize(clip); start += hop) {
    pieces.emplace_back(clip.begin() + start + skip, clip.begin() + start + skip + length);
  }
  return pieces;
}

// The samples under each window.
Table segments(const Samples& clip, const Framing& framing, int length, int offset) {
  const int n_fft = framing.n_fft;
  const int hop = framing.hop_length.value_or(std::max(length / 4, 1));
  if (framing.padding == Padding::kaldi_snip) {
    return cut(clip, length, hop, 0, length);
  }
  if (framing.padding == Padding::kaldi_center) {
    Table pieces((std::ssize(clip) + hop / 2) / hop);
    for (std::int64_t t = 0; t < std::ssize(pieces); ++t) {
      for (int i = 0; i < length; ++i) {
        pieces[t].push_back(
            padded_sample(clip, t * hop + hop / 2 - length / 2 + i, framing.pad_mode));
      }
    }
    return pieces;
  }
  int pad = 0;
  if (framing.padding != Padding::none) {
    pad = framing.padding == Padding::center ? n_fft / 2 : (n_fft - hop) / 2;
  }
  return cut(padded(clip, pad, pad, framing.pad_mode), n_fft, hop, offset, length);
}

double to_mel(double hertz, MelScale scale) {
  if (scale == MelScale::slaney) {
    return hertz < 1000 ? 3 * hertz / 200 : 15 + 27 * std::log(hertz / 1000) / std::log(6.4);
  }
  return scale == MelScale::htk ? 2595 * std::log10(1 + hertz / 700)
                                : 1127 * std::log(1 + hertz / 700);
}

double to_hertz(double mel, MelScale scale) {
  if (scale == MelScale::slaney) {
    return mel < 15 ? 200 * mel / 3 : 1000 * std::pow(6.4, (mel - 15) / 27);
  }
  return 700 * ((scale == MelScale::htk ? std::pow(10, mel / 2595) : std::exp(mel / 1127)) - 1);
}

}  // namespace

Samples window(const Window& window, int length) {
  if (!window.values.empty()) {
    return window.values;
  }
  Samples values(length, 1);
  for (int i = 0; i < length && length > 1; ++i) {
    values[i] = window_value(window, i / (window.periodic ? length : length - 1.0));
  }
  return values;
}

Samples padded(const Samples& clip, std::int64_t left, std::int64_t right, PadMode mode) {
  Samples result;
  for (std::int64_t n = -left; n < std::ssize(clip) + right; ++n) {
    result.push_back(padded_sample(clip, n, mode));
  }
  return result;
}

Samples preemphasized(const Samples& clip, double coefficient, double before_first) {
  Samples result = clip;
  for (std::size_t n = 0; n < clip.size() && coefficient != 0; ++n) {
    result[n] -= coefficient * (n == 0 ? before_first : clip[n - 1]);
  }
  return result;
}

Samples detrended(Samples frame, Detrend detrend) {
  if (detrend == Detrend::none) {
    return frame;
  }
  const double level = mean(frame);
  const double middle = (std::ssize(frame) - 1) / 2.0;
  double covariance = 0;
  double variance = 0;
  for (int i = 0; i < std::ssize(frame); ++i) {
    covariance += (i - middle) * frame[i];
    variance += (i - middle) * (i - middle);
  }
  const double slope = detrend == Detrend::linear && variance > 0 ? covariance / variance : 0;
  for (int i = 0; i < std::ssize(frame); ++i) {
    frame[i] -= level + slope * (i - middle);
  }
  return frame;
}

Table frames(const Samples& clip, const Framing& framing) {
  if (clip.empty()) {
    return {};
  }
  const int length = framing.win_length.value_or(framing.n_fft);
  const int offset = framing.window_align == WindowAlign::left ? 0 : (framing.n_fft - length) / 2;
  const Samples weights = window(framing.window, length);
  Table result = segments(preemphasized(clip, framing.preemphasis), framing, length, offset);
  for (Samples& frame : result) {
    Samples segment = detrended(frame, framing.detrend);
    segment = preemphasized(segment, framing.frame_preemphasis, segment[0]);
    frame.assign(framing.n_fft, 0);
    for (int i = 0; i < length; ++i) {
      frame[offset + i] = framing.input_scale * segment[i] * weights[i];
    }
  }
  return result;
}

Table powers(const Table& frames, double power, double epsilon) {
  Table result(frames.size());
  const Dft dft(frames.empty() ? 2 : static_cast<int>(frames[0].size()));
  for (std::size_t t = 0; t < frames.size(); ++t) {
    for (const Complex& bin : dft.forward(frames[t])) {
      result[t].push_back(std::pow(std::norm(bin) + epsilon, power / 2));
    }
  }
  return result;
}

Table mel_matrix(const MelFilters& mel, double sr, int n_fft) {
  const double low = to_mel(mel.fmin, mel.scale);
  const double high = to_mel(mel.fmax.value_or(sr / 2), mel.scale);
  const auto in_mels = [&](int corner) { return low + (high - low) * corner / (mel.n_mels + 1); };
  const auto in_hertz = [&](int corner) { return to_hertz(in_mels(corner), mel.scale); };
  const bool is_kaldi = mel.scale == MelScale::kaldi;
  Table matrix(mel.n_mels);
  for (int m = 0; m < mel.n_mels; ++m) {
    const double left = is_kaldi ? in_mels(m) : in_hertz(m);
    const double peak = is_kaldi ? in_mels(m + 1) : in_hertz(m + 1);
    const double right = is_kaldi ? in_mels(m + 2) : in_hertz(m + 2);
    const double norm = mel.norm == MelNorm::slaney ? 2 / (in_hertz(m + 2) - in_hertz(m)) : 1;
    for (int k = 0; k <= n_fft / 2; ++k) {
      const double x = is_kaldi ? to_mel(k * sr / n_fft, mel.scale) : k * sr / n_fft;
      const double height = x < peak ? (x - left) / (peak - left) : (right - x) / (right - peak);
      matrix[m].push_back(norm * std::max(height, 0.0));
    }
  }
  return matrix;
}

Table filtered(const Table& frames, const Table& matrix) {
  Table result(frames.size());
  for (std::size_t t = 0; t < frames.size(); ++t) {
    for (const Samples& row : matrix) {
      result[t].push_back(std::transform_reduce(row.begin(), row.end(), frames[t].begin(), 0.0));
    }
  }
  return result;
}

Table standardized(Table frames, const Standardization& how) {
  const std::int64_t count = std::ssize(frames);
  for (std::size_t band = 0; count > 0 && band < frames[0].size(); ++band) {
    double level = 0;
    for (const Samples& frame : frames) {
      level += frame[band] / count;
    }
    double squares = 0;
    for (const Samples& frame : frames) {
      squares += std::pow(frame[band] - level, 2);
    }
    const double deviation = std::sqrt(squares / (count - how.ddof) + how.variance_epsilon);
    for (Samples& frame : frames) {
      frame[band] = count == 1 ? 0 : (frame[band] - level) / (deviation + how.deviation_epsilon);
    }
  }
  return frames;
}

}  // namespace hopsize::test::reference
