#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "gpu/drivers/driver.hpp"

namespace hopsize::test {

/// What an engine has asked of its driver.
struct DriverUse {
  std::vector<gpu::ir::Kernel> kernels;
  std::int64_t allocated_bytes = 0;
  /// The most scratch memory that one call took.
  std::int64_t scratch_bytes = 0;
};

/// Passes everything on to `driver`, and counts it in `use`, which must outlive the result.
/// It refuses a kernel of more than `kernel_threads`, as a driver does that is short of registers.
std::shared_ptr<gpu::Driver> metered(std::shared_ptr<gpu::Driver> driver, DriverUse& use,
                                     int kernel_threads = 1024);

}  // namespace hopsize::test
