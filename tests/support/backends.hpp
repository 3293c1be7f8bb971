#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/drivers/driver.hpp"
#include "hopsize/hopsize.hpp"
#include "support/staged.hpp"

namespace hopsize::test {

/// "cpu_AVX2" and the other SIMD targets; the GPU back ends; and "tight", the first usable GPU
/// held to limits so small that work must be split. HOPSIZE_TEST_GPU picks that GPU's back end. A
/// suite can also ask for "hopper": the same GPU with the kernels that an H100 would get.
std::vector<std::string> backend_names();

/// Whether an environment variable is set, and not to 0.
bool flag(const char* variable);

/// How a test hands its arrays over. The result's type follows the input's unless it is given.
struct Call {
  DataType in_type = DataType::float32;
  std::optional<DataType> out_type = {};
  Placement in = {};
  Placement out = {};
  std::vector<std::int64_t> lengths = {};
  std::optional<std::int64_t> pad_to = {};
  int threads = 0;
};

inline constexpr Placement kInBuffer = {.in_buffer = true};

inline Window hamming() { return {.shape = WindowShape::hamming}; }

/// The real and the complex type that input of this type is computed in.
DataType real_type(DataType input);
DataType complex_type(DataType input);

/// Skips if the back end is absent, or fails if HOPSIZE_REQUIRE names it.
class BackendTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  [[nodiscard]] const Device& device() const { return *device_; }
  [[nodiscard]] bool on_gpu() const { return driver_ != nullptr; }
  [[nodiscard]] const std::shared_ptr<gpu::Driver>& driver() const { return driver_; }
  [[nodiscard]] gpu::Limits limits() const;
  /// The tight device refuses them: its buffers are 1/32 of what any real one must allow.
  [[nodiscard]] bool holds_the_largest_frames() const { return GetParam() != "tight"; }

  /// A GPU compiles a kernel for each configuration, so it sees the wide sweeps only on request.
  [[nodiscard]] bool thorough() const { return !on_gpu() || flag("HOPSIZE_TEST_THOROUGH"); }
  template <class T>
  [[nodiscard]] std::vector<T> sweep(std::initializer_list<T> always,
                                     const std::vector<T>& more) const {
    std::vector<T> all = always;
    if (thorough()) {
      std::ranges::copy(more, std::back_inserter(all));
    }
    return all;
  }

  // Each runs a plan on staged arrays, and so checks that exactly the result is written.
  /// A complex result needs its `out_type`.
  [[nodiscard]] Array run(const Analysis& plan, const Array& signal, const Call& call = {}) const;
  /// The input is complex, in the precision of `in_type`.
  [[nodiscard]] Array run(const Synthesis& plan, const Array& spectra,
                          std::optional<std::int64_t> length = {}, const Call& call = {}) const;
  [[nodiscard]] Array run(const Welch& plan, const Array& input, const Call& call = {}) const;
  [[nodiscard]] Array run(const Col2Im& plan, const Array& columns, std::int64_t channels,
                          const Call& call = {}) const;
  [[nodiscard]] Array analyze(const AnalysisOptions& options, const Array& signal,
                              Call call = {}) const;

 private:
  std::optional<Device> device_;
  std::shared_ptr<gpu::Driver> driver_;
};

}  // namespace hopsize::test

/// Runs a suite of BackendTest as Suite.Test/backend.
#define HOPSIZE_SUITE_ON_EVERY_BACKEND(Suite)                                              \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(::hopsize::test::backend_names()), \
                           [](const auto& backend) { return backend.param; })
