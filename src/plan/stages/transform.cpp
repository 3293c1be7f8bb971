#include "plan/stages/transform.hpp"

#include "plan/adjoint.hpp"

namespace hopsize::stage {

void Transform::add_adjoint(Adjoint& adjoint, const Values& /*input*/) const {
  InverseTransform inverse{static_cast<const FrameShape&>(*this), {}, /*divides=*/false};
  // The inverse transform divides by N, and counts each bin but the ends twice.
  for (double& value : inverse.window) {
    value *= n_fft / 2.0;
  }
  adjoint.add(ScaleEnds{n_fft, 2}, Items::results);
  if (frame_preemphasis != 0 || detrend != Detrend::none || hop > n_fft) {
    inverse.hop = win_length();
    inverse.reach = {.kind = Reach::Kind::spreads, .hop = inverse.hop, .span = inverse.hop};
    adjoint.add(std::move(inverse), Items::laid_out);
    add_adjoint_of_frames(adjoint, {});
    return;
  }
  // Overlap-add needs frames that meet.
  const int added_zeros = hop > win_length() ? window_offset : 0;
  if (hop > win_length()) {
    inverse.window.insert(inverse.window.begin(), window_offset, 0);
    inverse.window.resize(n_fft);
    inverse.window_offset = 0;
  }
  const bool repeats_samples =
      pad_mode != PadMode::constant && (reach.first < 0 || reach.overhang() > 0);
  inverse.reach = {.kind = Reach::Kind::spreads,
                   .hop = hop,
                   .span = inverse.win_length(),
                   .first = added_zeros - (repeats_samples ? 0 : reach.first)};
  adjoint.add(std::move(inverse), repeats_samples ? Items::covered : Items::extended);
  add_adjoint_of_clip(adjoint, repeats_samples);
}

}  // namespace hopsize::stage
