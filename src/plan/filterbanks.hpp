#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hopsize/analysis.hpp"

namespace hopsize::detail {

/// Triangles over the bins of an n_fft-point transform. One that covers no bin has no weights.
std::vector<Filter> make_mel_filters(const MelFilters& mel, double sr, int n_fft);

/// What to tell the user if some of `make_mel_filters`' triangles are empty.
std::optional<std::string> empty_mel_warning(std::span<const Filter> filters, int n_fft);

/// The user's own filters, checked, and without the zeros at their ends.
std::vector<Filter> make_custom_filters(std::span<const Filter> filters, int bins);

}  // namespace hopsize::detail
