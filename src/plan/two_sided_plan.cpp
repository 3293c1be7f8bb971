#include "plan/checks.hpp"
#include "plan/framing.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {

Plan two_sided_plan(const Framing& framing, bool is_iq) {
  return {{1, "samples", is_iq}, {stage::Transforms{make_frame(framing)}}};
}

Plan analytic_plan(int size) {
  require_between("the signal's size", size, 2, kMaxFftSize);
  const int bins = size / 2 + 1;
  // The window doubles the positive frequencies, and the frame's zeros are the negative ones.
  Window gains;
  for (int bin = 0; bin < bins; ++bin) {
    gains.values.push_back(one_sided_weight(bin, size) / size);
  }
  const stage::Frame frame = make_frame({.n_fft = size,
                                         .hop_length = bins,
                                         .win_length = bins,
                                         .window = gains,
                                         .window_align = WindowAlign::left,
                                         .padding = Padding::kaldi_snip});
  return {{1, "samples", true}, {stage::Transforms{frame, true, /*is_inverse=*/true}}};
}

}  // namespace hopsize::detail
