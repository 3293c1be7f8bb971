#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "gpu/drivers/driver.hpp"
#include "gpu/drivers/opencl/api.hpp"
#include "gpu/drivers/scratch_pool.hpp"

namespace hopsize::gpu::opencl {

/// A device with the one in-order queue that all calls share.
struct Context {
  cl_device_id device = nullptr;
  Owned<cl_context> context;
  Owned<cl_command_queue> queue;
  Limits limits;
  ScratchPool scratch;

  [[nodiscard]] std::shared_ptr<void> allocate(std::int64_t bytes) const;
};

struct Kernel final : Program {
  Owned<cl_kernel> kernel;
  std::size_t threads = 0;
  /// The arguments are state of the kernel object, from their setting to the launch.
  mutable std::mutex mutex;
};

std::unique_ptr<Queue> open_queue(std::shared_ptr<Context> context);

}  // namespace hopsize::gpu::opencl
