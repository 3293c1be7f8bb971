#include "gpu/drivers/vulkan/memory.hpp"

namespace hopsize::gpu::vulkan {
namespace {

std::uint32_t memory_type(VkPhysicalDevice device, std::uint32_t allowed, Placement placement) {
  VkPhysicalDeviceMemoryProperties memory = {};
  api().vkGetPhysicalDeviceMemoryProperties(device, &memory);
  const bool staging = placement == Placement::staging;
  const VkMemoryPropertyFlags needed =
      staging ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
  // The host reads uncached memory very slowly.
  const VkMemoryPropertyFlags wanted =
      staging ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  for (const VkMemoryPropertyFlags flags : {needed | wanted, needed}) {
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & flags) == flags) {
        return type;
      }
    }
  }
  throw DeviceError("the Vulkan device has no memory for buffers");
}

}  // namespace

Allocation create_allocation(const VulkanHost& host, std::int64_t bytes, Placement placement) {
  Allocation result;
  try {
    auto buffer = typed<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    buffer.size = bytes;
    buffer.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                   VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    check(api().vkCreateBuffer(host.device, &buffer, nullptr, &result.buffer), "create a buffer");
    VkMemoryRequirements needs = {};
    api().vkGetBufferMemoryRequirements(host.device, result.buffer, &needs);
    auto memory = typed<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
    memory.allocationSize = needs.size;
    memory.memoryTypeIndex = memory_type(host.physical_device, needs.memoryTypeBits, placement);
    check(api().vkAllocateMemory(host.device, &memory, nullptr, &result.memory), "allocate memory");
    check(api().vkBindBufferMemory(host.device, result.buffer, result.memory, 0), "bind memory");
    if (placement == Placement::staging) {
      void* mapped = nullptr;
      check(api().vkMapMemory(host.device, result.memory, 0, VK_WHOLE_SIZE, 0, &mapped),
            "map memory");
      result.mapped = static_cast<std::byte*>(mapped);
    }
  } catch (const DeviceError&) {
    destroy(host.device, result);
    throw;
  }
  return result;
}

void destroy(VkDevice device, const Allocation& allocation) {
  api().vkDestroyBuffer(device, allocation.buffer, nullptr);
  api().vkFreeMemory(device, allocation.memory, nullptr);
}

}  // namespace hopsize::gpu::vulkan
