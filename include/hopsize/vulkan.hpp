#pragma once

#include <cstdint>
#include <mutex>

#include "hopsize/device.hpp"
#include "hopsize/export.hpp"

// What Vulkan's handles point to, so that this header needs none of Vulkan's.
struct VkPhysicalDevice_T;  // NOLINT
struct VkDevice_T;          // NOLINT
struct VkQueue_T;           // NOLINT

namespace hopsize {

/// A host program's device, from an instance of Vulkan 1.1 or newer. It must outlive the Device,
/// and every plan and Buffer made from that.
struct VulkanHost {
  VkPhysicalDevice_T* physical_device = nullptr;
  VkDevice_T* device = nullptr;
  /// Of a family that can compute. On NVIDIA's cards, one that cannot draw is much faster.
  VkQueue_T* queue = nullptr;
  std::uint32_t queue_family = 0;
  /// Whether the device was created with storageBuffer16BitAccess.
  bool storage_buffer_16bit_access = false;
  /// Whether it was created with workgroupMemoryExplicitLayout, from an instance of Vulkan 1.2.
  bool workgroup_memory_explicit_layout = false;
  /// Held around each submission, for a host that uses the queue from other threads.
  std::mutex* queue_mutex = nullptr;
};

/// A device that submits to the host's queue, with full barriers before and after its commands.
/// A view in Memory::device holds a VkBuffer for storage and for transfers in both directions,
/// whose size is a multiple of 4.
HOPSIZE_API Device vulkan_device(const VulkanHost& host);

}  // namespace hopsize
