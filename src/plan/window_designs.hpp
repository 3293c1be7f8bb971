#pragma once

// Symmetric windows of at least two values that have no formula for a single value.

#include <vector>

namespace hopsize::detail {

/// Dolph and Chebyshev's: every side lobe is this many decibels down.
std::vector<double> chebyshev_window(int length, double attenuation);

/// The first discrete prolate spheroidal sequence, scaled as SciPy scales it.
std::vector<double> slepian_window(int length, double half_bandwidth);

/// Of an even length, from a Kaiser window of length/2 + 1 values.
std::vector<double> kaiser_bessel_derived_window(const std::vector<double>& kaiser);

/// The weights of the cosines whose sum is Taylor's window, from the constant on.
std::vector<double> taylor_cosines(int lobes, double attenuation, bool peaks_at_one);

}  // namespace hopsize::detail
