#include <algorithm>
#include <vector>

#include "base/message.hpp"
#include "plan/framing.hpp"
#include "plan/names.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {
namespace {

using stage::InverseTransform;

// torch.istft's threshold, here relative to the envelope's peak.
constexpr double kSmallestEnvelope = 1e-11;

// Away from the signal's ends, the envelope repeats with the hop.
void require_invertible(const stage::FrameShape& shape, const Window& window) {
  const std::string_view name = window.values.empty() ? name_of(window.shape) : "given";
  const auto require_overlap = [&](bool holds, const char* reason) {
    require(holds, "hop_length=", shape.hop, " with the ", name,
            " window of win_length=", shape.win_length(), " cannot be inverted: ", reason,
            "; use a smaller hop or a wider window");
  };
  require_overlap(shape.hop <= shape.win_length(), "samples between the windows are lost");
  std::vector<double> envelope(shape.hop);
  for (int i = 0; i < shape.win_length(); ++i) {
    envelope[i % shape.hop] += shape.window[i] * shape.window[i];
  }
  const auto [lowest, highest] = std::ranges::minmax(envelope);
  require_overlap(
      lowest > std::max(kSmallestEnvelope * highest, InverseTransform::kVanishingEnvelope),
      "the overlapped windows vanish at some samples");
}

}  // namespace

Plan make_plan(const SynthesisOptions& options) {
  const Padding padding = options.padding;
  require(padding == Padding::center || padding == Padding::none || padding == Padding::same,
          "padding=\"", name_of(padding), "\" must be center, none or same for the inverse STFT");
  InverseTransform inverse{make_frame_shape({.n_fft = options.n_fft,
                                             .hop_length = options.hop_length,
                                             .win_length = options.win_length,
                                             .window = options.window,
                                             .window_align = options.window_align})};
  require_invertible(inverse, options.window);
  Reach& reach = inverse.reach;
  reach = {.kind = Reach::Kind::spreads, .hop = inverse.hop, .span = inverse.win_length()};
  if (padding == Padding::same) {
    reach.first = (reach.span - reach.hop) / 2;
  } else {
    const int trim = padding == Padding::center ? inverse.n_fft / 2 : 0;
    reach.first = trim - inverse.window_offset;
    reach.bias = inverse.n_fft - inverse.hop - 2 * trim;
  }
  const Values bins = {.count = inverse.bins(), .name = "bins", .is_complex = true};
  return {bins, {std::move(inverse)}, {Layout::frames_last}};
}

SynthesisOptions plain_inverse(int size) {
  return {.n_fft = size,
          .hop_length = size,
          .window = {.shape = WindowShape::boxcar},
          .padding = Padding::none};
}

}  // namespace hopsize::detail
