#include <algorithm>

#include "support/reference.hpp"

namespace hopsize::test::reference {

Array synthesize(const SynthesisOptions& options, const Array& spectra,
                 std::optional<std::int64_t> length) {
  const auto [clips, frames, bins] = spectra.shape;
  const int n_fft = options.n_fft;
  const int win_length = options.win_length.value_or(n_fft);
  const int hop = options.hop_length.value_or(std::max(win_length / 4, 1));
  const int offset = options.window_align == WindowAlign::left ? 0 : (n_fft - win_length) / 2;
  const Samples weights = window(options.window, win_length);

  const std::int64_t whole = n_fft + (frames - 1) * hop;
  std::int64_t trim = options.padding == Padding::center ? n_fft / 2 : 0;
  std::int64_t natural = frames == 0 ? 0 : whole - 2 * trim;
  if (options.padding == Padding::same) {
    trim = offset + (win_length - hop) / 2;
    natural = frames * hop;
  }

  const Dft dft(n_fft);
  Array out{{1, clips, length.value_or(natural)}};
  for (std::int64_t clip = 0; clip < clips; ++clip) {
    Samples sum(std::max(whole, trim + out.shape[2]));
    Samples envelope(sum.size());
    for (std::int64_t t = 0; t < frames; ++t) {
      const Samples frame = dft.inverse(std::span(&spectra.at(clip, t, 0), bins));
      for (int i = 0; i < win_length; ++i) {
        sum[t * hop + offset + i] += weights[i] * frame[offset + i];
        envelope[t * hop + offset + i] += weights[i] * weights[i];
      }
    }
    for (std::int64_t n = 0; n < out.shape[2]; ++n) {
      out.at(0, clip, n) = envelope[trim + n] > 1e-30 ? sum[trim + n] / envelope[trim + n] : 0;
    }
  }
  return out;
}

Array col2im(const Col2ImOptions& options, const Array& columns) {
  const auto [batch, steps, width] = columns.shape;
  const std::int64_t length = (steps - 1) * options.stride +
                              (options.kernel_size - 1) * options.dilation + 1 -
                              options.padding_left - options.padding_right + options.output_padding;
  Array out{{batch, width / options.kernel_size, steps == 0 ? 0 : length}};
  for (std::int64_t b = 0; b < batch; ++b) {
    for (std::int64_t t = 0; t < steps; ++t) {
      for (std::int64_t column = 0; column < width; ++column) {
        const std::int64_t k = column % options.kernel_size;
        const std::int64_t n = t * options.stride + k * options.dilation - options.padding_left;
        if (n >= 0 && n < length) {
          out.at(b, column / options.kernel_size, n) += columns.at(b, t, column);
        }
      }
    }
  }
  return out;
}

}  // namespace hopsize::test::reference
