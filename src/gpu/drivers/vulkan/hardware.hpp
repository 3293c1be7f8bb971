#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpu/drivers/vulkan/api.hpp"
#include "gpu/limits.hpp"
#include "hopsize/vulkan.hpp"

namespace hopsize::gpu::vulkan {

/// Those that have Vulkan 1.1 and can compute: discrete cards first, CPUs last.
std::vector<VkPhysicalDevice> find_devices();

std::string describe(VkPhysicalDevice device);

/// The caller destroys the result's `device`.
VulkanHost create_device(VkPhysicalDevice physical_device);

/// Throws std::invalid_argument if the device or its queue does not suit.
void require_usable(const VulkanHost& host);

Limits read_limits(const VulkanHost& host);

std::int64_t max_allocation_bytes(VkPhysicalDevice device);

}  // namespace hopsize::gpu::vulkan
