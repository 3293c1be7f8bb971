#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "hopsize/device.hpp"
#include "support/array.hpp"

namespace hopsize::test {

/// How an array lies in memory.
struct Placement {
  /// In a Buffer of the device, not on the host.
  bool in_buffer = false;
  /// The axes, slowest first.
  std::array<int, 3> order = {0, 1, 2};
  /// The fastest axis' stride; may be negative.
  int step = 1;
  /// Unused elements after each run along an axis.
  int gap = 0;
  /// Unused elements before and after the array. With none, a sanitizer sees any stray access.
  int guard = 64;
};

/// An array amid poison: bits that are a NaN in every float type, and a loud int16.
class Staged {
 public:
  /// For a result: the elements are poison too.
  Staged(const Device& device, DataType type, const Shape& shape, const Placement& placement = {});
  Staged(const Device& device, DataType type, const Array& values, const Placement& placement = {});
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;

  [[nodiscard]] const View& view() const { return view_; }
  /// Fails the test if an element is still poison, or if anything else no longer is.
  [[nodiscard]] Array read() const;

 private:
  template <class Visit>
  void for_each_element(const Visit& visit) const;

  std::vector<std::byte> bytes_;
  std::optional<Buffer> buffer_;
  View view_;
};

}  // namespace hopsize::test
