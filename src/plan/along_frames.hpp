#pragma once

// librosa's operations along the frames of features that a caller has. `values` are in each frame.

#include "plan/plan.hpp"

namespace hopsize::detail {

/// The derivative of a polynomial of this order, fitted to `width` frames. The ends are repeated.
struct DeltaOptions {
  int values = 1;
  int width = 9;
  int order = 1;
};

/// The result comes `delay` frames late.
struct FluxOptions {
  int values = 1;
  int lag = 1;
  int max_size = 1;
  int delay = 0;
};

struct PcenOptions : stage::Pcen {
  int values = 1;
};

Plan make_plan(const DeltaOptions& options);
Plan make_plan(const FluxOptions& options);
Plan followed_by_flux(const Plan& features, FluxOptions options);
Plan make_plan(const PcenOptions& options);

}  // namespace hopsize::detail
