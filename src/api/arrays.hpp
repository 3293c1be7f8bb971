#pragma once

// What every call checks of its arrays. Nothing here allocates unless it throws.

#include <cstdint>
#include <initializer_list>
#include <ostream>

#include "base/types.hpp"
#include "engine/engine.hpp"
#include "hopsize/view.hpp"

namespace hopsize::detail {

/// Prints as "{1, 2, 3}".
struct Axes {
  const Shape& values;
};
std::ostream& operator<<(std::ostream& stream, const Axes& axes);

using TypeList = std::initializer_list<DataType>;
inline constexpr TypeList kFloatTypes = {DataType::float32, DataType::float64, DataType::float16,
                                         DataType::bfloat16};
inline constexpr TypeList kSampleTypes = {DataType::float32, DataType::float64, DataType::float16,
                                          DataType::bfloat16, DataType::int16};
inline constexpr TypeList kComplexTypes = {DataType::complex64, DataType::complex128};

void require_type(const char* name, DataType type, TypeList allowed);
/// Of an analysis of this input.
void require_result_type(bool is_complex, DataType input, DataType out);
void require_shape(const char* name, const Shape& shape, const Shape& expected);
/// No negative axis, and no more elements than the limit.
void require_countable(const char* name, const Shape& shape);
/// The same, and no elements further apart than the limit.
void require_addressable(const char* name, const ConstView& array);
/// Checks each clip's length against {clips, samples, 1}. There may be none.
std::vector<Extent> extents_of(std::span<const std::int64_t> lengths, const Shape& signal);

void check(const RunOptions& how);
void check(const PeakOptions& options);

/// Which axes of a result may be the contiguous one.
enum class Contiguous { rows, rows_or_columns };

/// The rules for arrays on one device. The views that come back hold the same elements, but an
/// axis of one element, whose stride can be anything, has one that engines can rely on.
class ArrayRules {
 public:
  explicit ArrayRules(const Engine& engine);

  [[nodiscard]] ConstView input(const char* name, const ConstView& array) const;
  /// Checks {1, clips, samples}, and gives {clips, samples, 1}.
  [[nodiscard]] ConstView signal(const ConstView& array) const;
  [[nodiscard]] View output(const char* name, const View& array, const Shape& shape,
                            Contiguous contiguous = Contiguous::rows) const;
  /// For checked arrays. Two that interleave count as overlapping.
  void require_apart(const char* name, const ConstView& array, const char* other_name,
                     const ConstView& other) const;
  /// Whether two checked arrays are the very same elements.
  [[nodiscard]] bool same_elements(const ConstView& array, const ConstView& other) const;

 private:
  /// The first element's byte in a buffer, or its address and no buffer.
  struct Place {
    const void* buffer = nullptr;
    std::int64_t byte = 0;

    bool operator==(const Place&) const = default;
  };
  [[nodiscard]] Place place(const ConstView& array) const;

  bool is_gpu_;
  bool device_memory_has_addresses_;
};

}  // namespace hopsize::detail
