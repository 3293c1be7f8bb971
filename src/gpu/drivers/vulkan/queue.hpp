#pragma once

#include <memory>

#include "gpu/drivers/driver.hpp"
#include "gpu/drivers/scratch_pool.hpp"
#include "gpu/drivers/vulkan/context.hpp"

namespace hopsize::gpu::vulkan {

std::unique_ptr<Queue> open_queue(std::shared_ptr<Context> context,
                                  std::shared_ptr<ScratchPool> pool);

}  // namespace hopsize::gpu::vulkan
