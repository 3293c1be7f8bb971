#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "gpu/drivers/pooled_driver.hpp"
#include "gpu/drivers/webgpu/api.hpp"

namespace hopsize::gpu::webgpu {

/// A device with the one queue that all calls share.
struct Context {
  Owned<WGPUDevice> device;
  Owned<WGPUQueue> queue;
  /// Buffers that the host can map.
  ScratchPool readback;

  [[nodiscard]] std::shared_ptr<void> allocate(std::int64_t bytes, bool mappable = false) const;
};

struct Pipeline final : Program {
  Owned<WGPUBindGroupLayout> layout;
  Owned<WGPUComputePipeline> pipeline;
  /// For each binding.
  std::vector<bool> read_only;
};

/// The context is the driver's.
std::unique_ptr<Queue> open_queue(PooledDriver& driver, Context& context);

}  // namespace hopsize::gpu::webgpu
