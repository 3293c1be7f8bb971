#pragma once

// Short ways to call the C interface in a test.

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <variant>
#include <vector>

#include "capi/owned.hpp"
#include "hopsize/view.hpp"

#define ASSERT_OK(call) ASSERT_EQ(call, HOPSIZE_OK) << hopsize_last_error()
#define EXPECT_OK(call) EXPECT_EQ(call, HOPSIZE_OK) << hopsize_last_error()

namespace hopsize::test::c {

struct Setting {
  const char* name;
  std::variant<int, double, const char*, std::vector<double>> value;
};

class Options : public OwnedOptions {
 public:
  Options(std::initializer_list<Setting> settings) {
    EXPECT_OK(hopsize_options_create(place()));
    for (const Setting& setting : settings) {
      EXPECT_OK(
          std::visit([&](const auto& value) { return set(setting.name, value); }, setting.value));
    }
  }

 private:
  hopsize_status set(const char* name, double value) {
    return hopsize_options_set_number(*this, name, value);
  }
  hopsize_status set(const char* name, const char* value) {
    return hopsize_options_set_string(*this, name, value);
  }
  hopsize_status set(const char* name, const std::vector<double>& values) {
    return hopsize_options_set_vector(*this, name, values.data(), std::ssize(values));
  }
};

/// A dense host array of float32 or complex64 that both interfaces take. It starts as a chirp.
class Floats {
 public:
  explicit Floats(const Shape& shape, std::int32_t type = HOPSIZE_FLOAT32)
      : values(element_count(shape) * (type == HOPSIZE_COMPLEX64 ? 2 : 1)),
        array_{values.data(), {shape[0], shape[1], shape[2]}, {}, 0, type, HOPSIZE_HOST} {
    for (std::size_t n = 0; n < values.size(); ++n) {
      values[n] = static_cast<float>(std::sin(1e-4 * static_cast<double>(n * n)));
    }
  }
  Floats(const Floats&) = delete;
  Floats& operator=(const Floats&) = delete;

  operator const hopsize_array*() const { return &array_; }
  [[nodiscard]] View view() const {
    return {array_.data, DataType{array_.type}, std::to_array(array_.shape)};
  }
  [[nodiscard]] std::size_t bytes() const { return values.size() * sizeof(float); }

  std::vector<float> values;

 private:
  hopsize_array array_;
};

}  // namespace hopsize::test::c
