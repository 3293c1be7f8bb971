#pragma once

#include <memory>

#include "gpu/drivers/pooled_driver.hpp"
#include "gpu/drivers/vulkan/context.hpp"

namespace hopsize::gpu::vulkan {

/// The context is the driver's.
std::unique_ptr<Queue> open_queue(PooledDriver& driver, Context& context);

}  // namespace hopsize::gpu::vulkan
