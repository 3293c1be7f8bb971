#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/drivers/vulkan/api.hpp"
#include "hopsize/vulkan.hpp"

namespace hopsize::gpu::vulkan {

/// A buffer with memory of its own.
struct Allocation {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  /// Of staging memory.
  std::byte* mapped = nullptr;
};

enum class Placement : std::uint8_t { device, staging };

Allocation create_allocation(const VulkanHost& host, std::int64_t bytes, Placement placement);
/// Takes an empty one too.
void destroy(VkDevice device, const Allocation& allocation);

}  // namespace hopsize::gpu::vulkan
