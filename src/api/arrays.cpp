#include "api/arrays.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/views.hpp"
#include "plan/checks.hpp"
#include "plan/names.hpp"

namespace hopsize::detail {
namespace {

/// Relative to the first element.
struct ByteRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

ByteRange byte_range(const ConstView& array) {
  ByteRange range = {.end = size_of(array.type)};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t reach = (array.shape[axis] - 1) * array.strides[axis] * size_of(array.type);
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

bool product_within_limit(std::int64_t count, std::int64_t factor) {
  // Every whole number up to the limit is exact in double, and nothing overflows.
  return std::abs(static_cast<double>(count) * static_cast<double>(factor)) <= kMaxElements;
}

// Each axis must step over everything that the axes with smaller strides cover.
bool elements_are_distinct(const View& array) {
  std::array<int, 3> axes = {0, 1, 2};
  std::ranges::sort(axes, {}, [&](int axis) { return array.strides[axis]; });
  std::int64_t covered = 1;
  for (const int axis : axes) {
    if (array.shape[axis] > 1) {
      if (array.strides[axis] < covered) {
        return false;
      }
      covered += (array.shape[axis] - 1) * array.strides[axis];
    }
  }
  return true;
}

}  // namespace

void throw_shape_mismatch(const Shape& shape, std::int64_t elements) {
  throw std::invalid_argument(
      message("the shape ", Axes{shape}, " must have as many elements as the range, ", elements));
}

std::ostream& operator<<(std::ostream& stream, const Axes& axes) {
  return stream << "{" << axes.values[0] << ", " << axes.values[1] << ", " << axes.values[2] << "}";
}

void require_type(const char* name, DataType type, TypeList allowed) {
  if (std::ranges::find(allowed, type) != allowed.end()) {
    return;
  }
  std::vector<std::string_view> names(allowed.size());
  std::ranges::transform(allowed, names.begin(), name_of<DataType>);
  throw std::invalid_argument(message(name, " has type ", name_of(type), "; it must be ",
                                      names.size() > 1 ? "one of: " : "", joined(names)));
}

void require_result_type(bool is_complex, DataType input, DataType out) {
  if (is_complex) {
    require_type("out", out, {complex_type(input)});
  } else if (is_double(input)) {
    require_type("out", out, kFloatTypes);
  } else {
    require_type("out", out, {DataType::float32, DataType::float16, DataType::bfloat16});
  }
}

void require_shape(const char* name, const Shape& shape, const Shape& expected) {
  require(shape == expected, name, " has shape ", Axes{shape}, "; it must be ", Axes{expected});
}

void require_countable(const char* name, const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t size : shape) {
    require(size >= 0, name, " has shape ", Axes{shape}, "; no axis may be negative");
    require(product_within_limit(count, size), name, " has shape ", Axes{shape},
            "; it must have at most ", kMaxElements, " elements");
    count *= std::max<std::int64_t>(size, 1);
  }
}

void require_addressable(const char* name, const ConstView& array) {
  require_countable(name, array.shape);
  for (int axis = 0; axis < 3; ++axis) {
    require(
        array.shape[axis] <= 1 || product_within_limit(array.shape[axis] - 1, array.strides[axis]),
        name, " has shape ", Axes{array.shape}, " and strides ", Axes{array.strides},
        "; an axis must span at most ", kMaxElements, " elements");
  }
  require(product_within_limit(1, array.byte_offset), name, " has byte_offset=", array.byte_offset,
          "; it must be at most ", kMaxElements, " in size");
}

std::vector<Extent> extents_of(std::span<const std::int64_t> lengths, const Shape& signal) {
  require(lengths.empty() || std::ssize(lengths) == signal[0], "lengths has ", lengths.size(),
          " values; it must have one for each of the ", signal[0], " clips");
  std::vector<Extent> extents;
  extents.reserve(lengths.size());
  for (const std::int64_t length : lengths) {
    require(length >= 0 && length <= signal[1], "lengths[", extents.size(), "]=", length,
            " must be from 0 to the signal's ", signal[1], " samples");
    extents.push_back({length, length});
  }
  return extents;
}

void check(const RunOptions& how) {
  require(how.threads >= 0, "threads=", how.threads, " must not be negative; 0 allows all cores");
}

void check(const PeakOptions& options) {
  require_known(options.mode, "mode");
  require(!options.interpolate || options.mode == PeakMode::maxima, "mode=\"",
          name_of(options.mode), "\" must be \"maxima\" to interpolate");
}

ArrayRules::ArrayRules(const Engine& engine)
    : is_gpu_(engine.is_gpu()),
      device_memory_has_addresses_(is_gpu_ && engine.name().starts_with("cuda")) {}

ArrayRules::Place ArrayRules::place(const ConstView& array) const {
  if (array.memory == Memory::device && !device_memory_has_addresses_) {
    return {.buffer = array.data, .byte = array.byte_offset};
  }
  return {.byte = reinterpret_cast<std::intptr_t>(array.data) + array.byte_offset};
}

ConstView ArrayRules::input(const char* name, const ConstView& array) const {
  require_known(array.type, "an array's type");
  require_known(array.memory, "an array's memory");
  require(is_gpu_ || array.memory == Memory::host, name,
          " is in device memory; a plan on the CPU needs host memory");
  require_addressable(name, array);

  ConstView result = array;
  for (int axis = 0; axis < 3; ++axis) {
    if (array.shape[axis] <= 1 && array.strides[axis] != 1) {
      result.strides[axis] = dense_strides(array.shape)[axis];
    }
  }
  if (element_count(array.shape) == 0) {
    return result;
  }
  require(array.data != nullptr, name, " has shape ", Axes{array.shape},
          ", so its data must not be null");
  const Place first = place(array);
  const int alignment = size_of(array.type) / (is_complex(array.type) ? 2 : 1);
  require((first.byte & (alignment - 1)) == 0, name, " is misaligned by ",
          first.byte & (alignment - 1), " bytes; ", name_of(array.type),
          " must lie at a multiple of ", alignment);
  require(first.buffer == nullptr || first.byte + byte_range(result).begin >= 0, name,
          " has byte_offset=", array.byte_offset, " and strides ", Axes{array.strides},
          "; it must not reach before the start of its buffer");
  return result;
}

ConstView ArrayRules::signal(const ConstView& array) const {
  require_type("signal", array.type, kSampleTypes);
  const ConstView checked = input("signal", array);
  require_shape("signal", array.shape, {1, array.shape[1], array.shape[2]});
  return samples_as_items(checked);
}

View ArrayRules::output(const char* name, const View& array, const Shape& shape,
                        Contiguous contiguous) const {
  require_shape(name, array.shape, shape);
  View result = array;
  result.strides = input(name, array).strides;
  if (element_count(shape) == 0) {
    return result;
  }
  if (contiguous == Contiguous::rows) {
    require(result.strides[2] == 1, name, " has strides ", Axes{array.strides},
            "; its last axis must be contiguous");
  } else if (result.strides[2] != 1) {
    require(shape[1] == 1 || result.strides[1] == 1, name, " has strides ", Axes{array.strides},
            "; one of its last two axes must be contiguous");
    result.strides[1] = 1;
  }
  require(elements_are_distinct(result), name, " has shape ", Axes{shape}, " and strides ",
          Axes{array.strides}, "; a result's strides must be positive and its elements distinct");
  return result;
}

void ArrayRules::require_apart(const char* name, const ConstView& array, const char* other_name,
                               const ConstView& other) const {
  const Place a = place(array);
  const Place b = place(other);
  if (array.memory != other.memory || a.buffer != b.buffer || element_count(array.shape) == 0 ||
      element_count(other.shape) == 0) {
    return;
  }
  const ByteRange a_range = byte_range(array);
  const ByteRange b_range = byte_range(other);
  require(a.byte + a_range.end <= b.byte + b_range.begin ||
              b.byte + b_range.end <= a.byte + a_range.begin,
          name, " overlaps ", other_name, "; they must lie apart in memory");
}

bool ArrayRules::same_elements(const ConstView& array, const ConstView& other) const {
  return array.memory == other.memory && place(array) == place(other) && array.type == other.type &&
         array.shape == other.shape &&
         (array.shape[0] == 1 || array.strides[0] == other.strides[0]) &&
         (array.shape[1] == 1 || array.strides[1] == other.strides[1]) &&
         array.strides[2] == other.strides[2];
}

}  // namespace hopsize::detail
