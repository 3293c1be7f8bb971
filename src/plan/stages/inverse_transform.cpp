#include "plan/stages/inverse_transform.hpp"

#include "plan/adjoint.hpp"

namespace hopsize::stage {

void InverseTransform::add_adjoint(Adjoint& adjoint, const Values& /*input*/) const {
  Transform forward{{static_cast<const FrameShape&>(*this)}};
  forward.reach = {.hop = hop, .span = win_length(), .bias = hop - win_length()};
  // A bin counts twice, but for the ends, and the sum over them is divided by N.
  for (double& value : forward.window) {
    value *= 2.0 / n_fft;
  }
  adjoint.add(DivideByEnvelope{*this}, Items::covered);
  adjoint.add(std::move(forward));
  adjoint.add(ScaleEnds{n_fft, 0.5});
}

}  // namespace hopsize::stage
