#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "gpu/drivers/driver.hpp"
#include "gpu/drivers/scratch_pool.hpp"
#include "gpu/drivers/webgpu/api.hpp"

namespace hopsize::gpu::webgpu {

/// A device with the one queue that all calls share.
struct Context {
  Owned<WGPUDevice> device;
  Owned<WGPUQueue> queue;
  Limits limits;
  ScratchPool scratch;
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

std::unique_ptr<Queue> open_queue(std::shared_ptr<Context> context);

}  // namespace hopsize::gpu::webgpu
