#pragma once

#include <span>
#include <vector>

#include "hopsize/options.hpp"

namespace hopsize::detail {

/// As scipy.signal.get_window gives it. `length` has been checked; the window has not.
std::vector<double> make_window(const Window& window, int length);

double bessel_i0(double x);

/// The sum of the squares.
double energy(std::span<const double> window);

}  // namespace hopsize::detail
