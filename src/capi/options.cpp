#include "capi/options.hpp"

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "capi/boundary.hpp"
#include "plan/checks.hpp"

namespace {

template <class Make>
hopsize_status set(hopsize_options* options, const char* name, const Make& make) {
  return hopsize::capi::guarded([&] {
    const std::string key = HOPSIZE_NOT_NULL(name);
    HOPSIZE_NOT_NULL(options)->values.insert_or_assign(key, make());
  });
}

}  // namespace

using hopsize::detail::require;

hopsize_status hopsize_options_create(hopsize_options** options) {
  return hopsize::capi::create(options, [] { return hopsize_options{}; });
}

void hopsize_options_destroy(hopsize_options* options) { delete options; }

hopsize_status hopsize_options_set_number(hopsize_options* options, const char* name,
                                          double value) {
  // C has one setter for numbers, so a whole one counts as an integer.
  using hopsize::detail::KeywordValue;
  const bool is_whole = value == std::trunc(value) && std::abs(value) < 0x1p53;
  return set(options, name, [&] {
    return is_whole ? KeywordValue(static_cast<std::int64_t>(value)) : KeywordValue(value);
  });
}

hopsize_status hopsize_options_set_string(hopsize_options* options, const char* name,
                                          const char* value) {
  return set(options, name, [&] { return std::string(HOPSIZE_NOT_NULL(value)); });
}

hopsize_status hopsize_options_set_vector(hopsize_options* options, const char* name,
                                          const double* values, int64_t count) {
  return set(options, name, [&] {
    // The longest window, which is more than the edges of the most bands.
    constexpr int kMost = hopsize::detail::kMaxFftSize;
    static_assert(kMost > hopsize::detail::kMaxFilters);
    require(count >= 1 && count <= kMost, name, " has ", count, " values; it must have from 1 to ",
            kMost);
    HOPSIZE_NOT_NULL(values);
    return std::vector(values, values + count);
  });
}

hopsize_status hopsize_options_set_matrix(hopsize_options* options, const char* name,
                                          const double* values, int64_t rows, int64_t columns) {
  using hopsize::detail::kMaxFilters;
  using hopsize::detail::kMaxWeights;
  return set(options, name, [&] {
    require(rows >= 1 && rows <= kMaxFilters && columns >= 1 && columns <= kMaxWeights / rows, name,
            " has ", rows, " rows of ", columns, " values; it must have from 1 to ", kMaxFilters,
            " rows, and from 1 to ", kMaxWeights, " values in all");
    const double* row = HOPSIZE_NOT_NULL(values);
    hopsize::detail::Matrix matrix(rows);
    for (std::vector<double>& weights : matrix) {
      weights.assign(row, row + columns);
      row += columns;
    }
    return matrix;
  });
}
