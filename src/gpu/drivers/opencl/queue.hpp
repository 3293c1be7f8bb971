#pragma once

#include <memory>
#include <mutex>

#include "gpu/drivers/opencl/api.hpp"
#include "gpu/drivers/pooled_driver.hpp"

namespace hopsize::gpu::opencl {

struct Kernel final : Program {
  Owned<cl_kernel> kernel;
  std::size_t threads = 0;
  /// The arguments are state of the kernel object, from their setting to the launch.
  mutable std::mutex mutex;
};

/// `queue` is the driver's, and runs in order.
std::unique_ptr<Queue> open_queue(PooledDriver& driver, cl_command_queue queue);

}  // namespace hopsize::gpu::opencl
