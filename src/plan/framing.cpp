#include "plan/framing.hpp"

#include <algorithm>
#include <utility>

#include "plan/checks.hpp"
#include "plan/names.hpp"
#include "plan/windows.hpp"

namespace hopsize::detail {
namespace {

/// The first sample under frame 0's window, and Reach::bias.
std::pair<int, int> place_frames(const stage::FrameShape& shape, Padding padding) {
  // Whole frames of n_fft samples in a clip with `pad` more samples on each side.
  const auto padded_by = [&](int pad) {
    return std::pair(shape.window_offset - pad, 2 * pad - shape.n_fft + shape.hop);
  };
  switch (padding) {
    case Padding::center:
      return padded_by(shape.n_fft / 2);
    case Padding::same:
      require(shape.hop <= shape.n_fft, "hop_length=", shape.hop,
              " must be at most n_fft=", shape.n_fft, " with padding \"same\"");
      return padded_by((shape.n_fft - shape.hop) / 2);
    case Padding::left: {
      const int pad = std::max(shape.n_fft - shape.hop, 0);
      return {shape.window_offset - pad, pad - shape.n_fft + shape.hop};
    }
    case Padding::kaldi_snip:
      return {0, shape.hop - shape.win_length()};
    case Padding::kaldi_center:
      return {shape.hop / 2 - shape.win_length() / 2, shape.hop / 2};
    default:
      return padded_by(0);
  }
}

Reach reach_of(const stage::FrameShape& shape, const Framing& framing) {
  auto [first, bias] = place_frames(shape, framing.padding);
  const int most = std::max(shape.n_fft, shape.hop);
  require_between("pad_left", framing.pad_left, -most, most);
  require_between("pad_right", framing.pad_right, -kMaxFftSize, most);
  first -= framing.pad_left;
  bias += framing.pad_left + framing.pad_right;
  Reach reach = {.hop = shape.hop,
                 .span = shape.win_length(),
                 .first = first,
                 .bias = bias - (framing.last_frame == LastFrame::keep ? 0 : shape.hop),
                 .fill_bias = framing.last_frame == LastFrame::zero ? shape.hop : 0};
  // Pre-emphasis reads one sample more than a reflection does.
  reach.look_back = std::max<std::int64_t>(2 * reach.overhang() + 2 - reach.span, 1);
  if (framing.pad_mode == PadMode::reflect || framing.pad_mode == PadMode::symmetric) {
    reach.least = std::max((framing.pad_mode == PadMode::reflect ? 1 : 0) - first, 1);
  }
  return reach;
}

}  // namespace

stage::FrameShape make_frame_shape(const Framing& framing) {
  const int n_fft = framing.n_fft;
  require_between("n_fft", n_fft, 2, kMaxFftSize);
  const int win_length = framing.win_length.value_or(n_fft);
  require(win_length >= 1 && win_length <= n_fft, "win_length=", win_length,
          " must be from 1 to n_fft=", n_fft);
  const int hop = framing.hop_length.value_or(std::max(1, win_length / 4));
  require_between("hop_length", hop, 1, kMaxStep);
  require_known(framing.window_align, "window_align");
  const bool centered = framing.window_align == WindowAlign::center;
  return {.n_fft = n_fft,
          .hop = hop,
          .window_offset = centered ? (n_fft - win_length) / 2 : 0,
          .window = make_window(framing.window, win_length)};
}

stage::Frame make_frame(const Framing& framing) {
  require_finite("input_scale", framing.input_scale);
  require_finite("preemphasis", framing.preemphasis);
  require_finite("frame_preemphasis", framing.frame_preemphasis);
  require_known(framing.padding, "padding");
  require_known(framing.pad_mode, "pad_mode");
  require_known(framing.detrend, "detrend");
  require_known(framing.last_frame, "last_frame");
  require_between("pad_end", framing.pad_end, 0, kMaxStep);
  require_between("min_length", framing.min_length, 0, kMaxMinLength);
  require_between("length_multiple", framing.length_multiple, 1, kMaxStep);

  stage::Frame frame{make_frame_shape(framing)};
  for (double& value : frame.window) {
    value *= framing.input_scale;
    require_finite("input_scale times a window value", value);
  }
  frame.reach = reach_of(frame, framing);
  frame.extension = {framing.pad_end, framing.min_length, framing.length_multiple};
  frame.pad_mode = framing.pad_mode;
  frame.preemphasis = framing.preemphasis;
  frame.frame_preemphasis = framing.frame_preemphasis;
  // One sample has no slope, and removing its mean already leaves nothing.
  const bool has_no_slope = framing.detrend == Detrend::linear && frame.win_length() == 1;
  frame.detrend = has_no_slope ? Detrend::constant : framing.detrend;
  return frame;
}

}  // namespace hopsize::detail
