#pragma once

#include <vulkan/vulkan_core.h>

#include "base/library.hpp"
#include "gpu/drivers/process_guard.hpp"
#include "hopsize/device.hpp"

namespace hopsize::gpu::vulkan {

std::vector<std::filesystem::path> loader_files();

/// The loader's own entry points, which serve every instance and device, a host's too.
struct Api {
  detail::Library<DeviceError> library{loader_files(), "no Vulkan loader is installed"};
  ProcessGuard process{"Vulkan"};

  HOPSIZE_IMPORT(vkAllocateCommandBuffers);
  HOPSIZE_IMPORT(vkAllocateDescriptorSets);
  HOPSIZE_IMPORT(vkAllocateMemory);
  HOPSIZE_IMPORT(vkBeginCommandBuffer);
  HOPSIZE_IMPORT(vkBindBufferMemory);
  HOPSIZE_IMPORT(vkCmdBindDescriptorSets);
  HOPSIZE_IMPORT(vkCmdBindPipeline);
  HOPSIZE_IMPORT(vkCmdCopyBuffer);
  HOPSIZE_IMPORT(vkCmdDispatch);
  HOPSIZE_IMPORT(vkCmdFillBuffer);
  HOPSIZE_IMPORT(vkCmdPipelineBarrier);
  HOPSIZE_IMPORT(vkCmdPushConstants);
  HOPSIZE_IMPORT(vkCreateBuffer);
  HOPSIZE_IMPORT(vkCreateCommandPool);
  HOPSIZE_IMPORT(vkCreateComputePipelines);
  HOPSIZE_IMPORT(vkCreateDescriptorPool);
  HOPSIZE_IMPORT(vkCreateDescriptorSetLayout);
  HOPSIZE_IMPORT(vkCreateDevice);
  HOPSIZE_IMPORT(vkCreateFence);
  HOPSIZE_IMPORT(vkCreateInstance);
  HOPSIZE_IMPORT(vkCreatePipelineLayout);
  HOPSIZE_IMPORT(vkCreateShaderModule);
  HOPSIZE_IMPORT(vkDestroyBuffer);
  HOPSIZE_IMPORT(vkDestroyCommandPool);
  HOPSIZE_IMPORT(vkDestroyDescriptorPool);
  HOPSIZE_IMPORT(vkDestroyDescriptorSetLayout);
  HOPSIZE_IMPORT(vkDestroyDevice);
  HOPSIZE_IMPORT(vkDestroyFence);
  HOPSIZE_IMPORT(vkDestroyPipeline);
  HOPSIZE_IMPORT(vkDestroyPipelineLayout);
  HOPSIZE_IMPORT(vkDestroyShaderModule);
  HOPSIZE_IMPORT(vkEndCommandBuffer);
  HOPSIZE_IMPORT(vkEnumerateDeviceExtensionProperties);
  HOPSIZE_IMPORT(vkEnumerateInstanceExtensionProperties);
  HOPSIZE_IMPORT(vkEnumeratePhysicalDevices);
  HOPSIZE_IMPORT(vkFreeMemory);
  HOPSIZE_IMPORT(vkGetBufferMemoryRequirements);
  HOPSIZE_IMPORT(vkGetDeviceQueue);
  HOPSIZE_IMPORT(vkGetFenceStatus);
  HOPSIZE_IMPORT(vkGetPhysicalDeviceFeatures2);
  HOPSIZE_IMPORT(vkGetPhysicalDeviceMemoryProperties);
  HOPSIZE_IMPORT(vkGetPhysicalDeviceProperties2);
  HOPSIZE_IMPORT(vkGetPhysicalDeviceQueueFamilyProperties);
  HOPSIZE_IMPORT(vkMapMemory);
  HOPSIZE_IMPORT(vkQueueSubmit);
  HOPSIZE_IMPORT(vkResetCommandPool);
  HOPSIZE_IMPORT(vkResetDescriptorPool);
  HOPSIZE_IMPORT(vkResetFences);
  HOPSIZE_IMPORT(vkUpdateDescriptorSets);
  HOPSIZE_IMPORT(vkWaitForFences);
};

/// Loads the loader at the first call.
inline const Api& api() { return detail::loaded<Api>(); }

/// Throws "Vulkan could not `action`: ...".
void check(VkResult result, const char* action);

/// A structure of zeros but for its type.
template <class Structure>
Structure typed(VkStructureType type) {
  Structure structure = {};  // NOLINT(bugprone-invalid-enum-default-initialization)
  structure.sType = type;
  return structure;
}

}  // namespace hopsize::gpu::vulkan
