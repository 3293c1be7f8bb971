#include <algorithm>
#include <vector>

#include "plan/framing.hpp"
#include "plan/message.hpp"
#include "plan/names.hpp"
#include "plan/plans.hpp"

namespace hopsize::detail {
namespace {

// torch.istft's threshold, here relative to the envelope's peak.
constexpr double kSmallestEnvelope = 1e-11;

// Away from the signal's ends, the envelope repeats with the hop.
void require_invertible(const FrameShape& shape, const Window& window) {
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
  require_overlap(lowest > std::max(kSmallestEnvelope * highest, SynthesisPlan::kVanishingEnvelope),
                  "the overlapped windows vanish at some samples");
}

}  // namespace

SynthesisPlan make_plan(const SynthesisOptions& options) {
  const Padding padding = options.padding;
  require(padding == Padding::center || padding == Padding::none || padding == Padding::same,
          "padding=\"", name_of(padding), "\" must be center, none or same for the inverse STFT");
  SynthesisPlan plan{make_frame_shape({.n_fft = options.n_fft,
                                       .hop_length = options.hop_length,
                                       .win_length = options.win_length,
                                       .window = options.window,
                                       .window_align = options.window_align})};
  require_invertible(plan, options.window);
  if (padding == Padding::same) {
    plan.first_position = (plan.win_length() - plan.hop) / 2;
    plan.length_bias = 0;
  } else {
    const int trim = padding == Padding::center ? plan.n_fft / 2 : 0;
    plan.first_position = trim - plan.window_offset;
    plan.length_bias = plan.n_fft - plan.hop - 2 * trim;
  }
  return plan;
}

}  // namespace hopsize::detail
