#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpu/drivers/driver.hpp"

namespace hopsize::gpu::test {

using Words = std::vector<std::uint32_t>;

/// Skips the running test, or fails it if the comma list HOPSIZE_REQUIRE has `name`.
void report_absent(const std::string& name, const std::string& reason);

/// The back end's first device, opened once. Null, after report_absent, if there is none.
std::shared_ptr<Driver> driver_or_skip(const std::string& backend);

/// 0, 1, 2 ... plus `first`.
Words count_from(std::uint32_t first, std::size_t count);

/// Runs each test on every back end.
class DriverTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override { driver_ = driver_or_skip(GetParam()); }

  [[nodiscard]] Driver& driver() const { return *driver_; }
  [[nodiscard]] const Limits& limits() const { return driver_->limits(); }
  [[nodiscard]] std::shared_ptr<void> allocate(const Words& contents) const;
  [[nodiscard]] Words read(Address source, std::size_t words) const;
  /// `arrays` has the contents of each binding that is not a table. Returns the last one's.
  [[nodiscard]] Words run(const ir::Kernel& kernel, std::int64_t groups,
                          const std::vector<Words>& arrays, const Words& parameters = {}) const;

 private:
  std::shared_ptr<Driver> driver_;
};

#define HOPSIZE_ON_EVERY_DRIVER(Suite)                                                            \
  INSTANTIATE_TEST_SUITE_P(Drivers, Suite, testing::Values("cuda", "opencl", "vulkan", "webgpu"), \
                           [](const auto& backend) { return std::string(backend.param); })

}  // namespace hopsize::gpu::test
