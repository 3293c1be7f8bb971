#include "plan/framing.hpp"

#include <algorithm>

#include "plan/arithmetic.hpp"
#include "plan/checks.hpp"
#include "plan/names.hpp"
#include "plan/windows.hpp"

namespace hopsize::detail {
namespace {

// Whole frames of n_fft samples in a clip with `pad` more samples on each side.
void place_in_padded_clip(FramingPlan& plan, int pad) {
  plan.first_start = plan.window_offset - pad;
  plan.count_bias = 2 * pad - plan.n_fft + plan.hop;
}

void place_frames(FramingPlan& plan, Padding padding) {
  switch (padding) {
    case Padding::center:
      place_in_padded_clip(plan, plan.n_fft / 2);
      break;
    case Padding::none:
      place_in_padded_clip(plan, 0);
      break;
    case Padding::same:
      require(plan.hop <= plan.n_fft, "hop_length=", plan.hop,
              " must be at most n_fft=", plan.n_fft, " with padding \"same\"");
      place_in_padded_clip(plan, (plan.n_fft - plan.hop) / 2);
      break;
    case Padding::kaldi_snip:
      plan.first_start = 0;
      plan.count_bias = plan.hop - plan.win_length();
      break;
    case Padding::kaldi_center:
      plan.first_start = plan.hop / 2 - plan.win_length() / 2;
      plan.count_bias = plan.hop / 2;
      break;
  }
}

}  // namespace

FrameShape make_frame_shape(const Framing& framing) {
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

FramingPlan make_framing(const Framing& framing) {
  require_finite("input_scale", framing.input_scale);
  require_finite("preemphasis", framing.preemphasis);
  require_finite("frame_preemphasis", framing.frame_preemphasis);
  require_known(framing.padding, "padding");
  require_known(framing.pad_mode, "pad_mode");
  require_known(framing.detrend, "detrend");
  require_known(framing.last_frame, "last_frame");

  FramingPlan plan{make_frame_shape(framing)};
  for (double& value : plan.window) {
    value *= framing.input_scale;
    require_finite("input_scale times a window value", value);
  }
  place_frames(plan, framing.padding);
  if (framing.last_frame != LastFrame::keep) {
    plan.count_bias -= plan.hop;
  }
  plan.pad_mode = framing.pad_mode;
  plan.preemphasis = framing.preemphasis;
  plan.frame_preemphasis = framing.frame_preemphasis;
  // One sample has no slope, and removing its mean already leaves nothing.
  const bool has_no_slope = framing.detrend == Detrend::linear && plan.win_length() == 1;
  plan.detrend = has_no_slope ? Detrend::constant : framing.detrend;
  return plan;
}

std::int64_t count_frames(const FramingPlan& plan, std::int64_t samples) {
  if (samples == 0) {
    return 0;
  }
  return std::max<std::int64_t>(0, floor_div(samples + plan.count_bias, plan.hop));
}

std::int64_t computed_frames(const AnalysisPlan& plan, std::int64_t samples) {
  const std::int64_t frames = count_frames(plan.framing, samples);
  return plan.fixed_frames ? std::min<std::int64_t>(frames, *plan.fixed_frames) : frames;
}

std::int64_t result_frames(const AnalysisPlan& plan, std::int64_t samples) {
  // The zeroed frame is there whenever the clip is long enough for it.
  const int extra = plan.zero_last_frame && samples > 0 ? plan.framing.hop : 0;
  return plan.fixed_frames ? *plan.fixed_frames : count_frames(plan.framing, samples + extra);
}

}  // namespace hopsize::detail
