#pragma once

#include <span>

#include "hopsize/welch.hpp"

namespace hopsize::cpu {

/// Fills all of `frequencies` and `powers`, which have one size.
template <class T>
void find_peaks(std::span<const T> psd, double bin_hertz, const PeakOptions& options,
                std::span<T> frequencies, std::span<T> powers);

}  // namespace hopsize::cpu
