#include "gpu/kernels/column_window.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace hopsize::gpu {
namespace {

/// What values half a frame apart add up to, if all do alike: in a periodic Hann or Hamming window.
/// The middle half can then follow from the outer quarters, whose values are small.
std::optional<double> common_sum(int size, const std::function<double(int)>& window) {
  const double sum = window(0) + window(size / 2);
  for (int sample = size / 4; sample < size - size / 4; ++sample) {
    const double rest = sum - window((sample + size / 2) % size);
    if (!(std::abs(rest - window(sample)) <= 1e-12 * sum && 3 * rest >= sum && rest <= sum)) {
      return {};
    }
  }
  return sum;
}

}  // namespace

std::vector<Float> column_window(Group& group, Int column, int first, int end,
                                 const std::function<double(int)>& window) {
  const int height = group.shape.column_height();
  const int columns = group.shape.columns();
  // Loads are scarcer than additions.
  const std::optional<double> sum = height % 4 == 0 && end - first == height
                                        ? common_sum(height * columns, window)
                                        : std::nullopt;
  const auto row_of = [&](int field) {
    return first + field + (sum && field >= height / 4 ? height / 2 : 0);
  };
  const std::vector<Float> loaded =
      group.look_up(column, columns, sum ? height / 2 : end - first,
                    [&](int entry, int field) { return window(row_of(field) * columns + entry); });
  std::vector<Float> values(height);
  for (int field = 0; field < std::ssize(loaded); ++field) {
    const int row = row_of(field);
    values[row] = loaded[field].named("window");
    if (sum) {
      values[(row + height / 2) % height] = (literal(*sum) - loaded[field]).named("window");
    }
  }
  return values;
}

}  // namespace hopsize::gpu
