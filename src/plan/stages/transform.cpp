#include "plan/stages/transform.hpp"

#include "base/message.hpp"
#include "plan/adjoint.hpp"

namespace hopsize::stage {

void Transform::add_adjoint(Adjoint& adjoint, const Values& /*input*/) const {
  detail::require(preemphasis == 0 && frame_preemphasis == 0 && detrend == Detrend::none,
                  "pre-emphasis and detrending have no gradient");
  detail::require(reach.fill_bias == 0 && !reach.fixed,
                  "frames that are filled in have no gradient");
  detail::require(hop <= n_fft, "hop_length=", hop, " must be at most n_fft=", n_fft,
                  " for a gradient");
  InverseTransform inverse{static_cast<const FrameShape&>(*this), {}, /*divides=*/false};
  // Overlap-add needs frames that meet.
  const int added_zeros = hop > win_length() ? window_offset : 0;
  if (hop > win_length()) {
    inverse.window.insert(inverse.window.begin(), window_offset, 0);
    inverse.window.resize(n_fft);
    inverse.window_offset = 0;
  }
  // The inverse transform divides by N, and counts each bin but the ends twice.
  for (double& value : inverse.window) {
    value *= n_fft / 2.0;
  }
  const bool repeats_samples =
      pad_mode != PadMode::constant && (reach.first < 0 || reach.overhang() > 0);
  inverse.reach = {.kind = Reach::Kind::spreads,
                   .hop = hop,
                   .span = inverse.win_length(),
                   .first = added_zeros - (repeats_samples ? 0 : reach.first)};
  adjoint.add(ScaleEnds{n_fft, 2});
  adjoint.add(std::move(inverse));
  if (repeats_samples) {
    adjoint.add(Unpad{reach.first, pad_mode});
  }
}

}  // namespace hopsize::stage
