#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "gpu/drivers/library.hpp"
#include "gpu/drivers/process_guard.hpp"

namespace hopsize::gpu::vulkan {

/// The loader's own entry points, which serve every instance and device, a host's too.
struct Api {
  Library library{{"libvulkan.so.1"}, "no Vulkan loader is installed"};
  ProcessGuard process{"Vulkan"};

#define HOPSIZE_FUNCTION(name) PFN_##name name = library[#name]
  HOPSIZE_FUNCTION(vkAllocateCommandBuffers);
  HOPSIZE_FUNCTION(vkAllocateDescriptorSets);
  HOPSIZE_FUNCTION(vkAllocateMemory);
  HOPSIZE_FUNCTION(vkBeginCommandBuffer);
  HOPSIZE_FUNCTION(vkBindBufferMemory);
  HOPSIZE_FUNCTION(vkCmdBindDescriptorSets);
  HOPSIZE_FUNCTION(vkCmdBindPipeline);
  HOPSIZE_FUNCTION(vkCmdCopyBuffer);
  HOPSIZE_FUNCTION(vkCmdDispatch);
  HOPSIZE_FUNCTION(vkCmdFillBuffer);
  HOPSIZE_FUNCTION(vkCmdPipelineBarrier);
  HOPSIZE_FUNCTION(vkCmdPushConstants);
  HOPSIZE_FUNCTION(vkCreateBuffer);
  HOPSIZE_FUNCTION(vkCreateCommandPool);
  HOPSIZE_FUNCTION(vkCreateComputePipelines);
  HOPSIZE_FUNCTION(vkCreateDescriptorPool);
  HOPSIZE_FUNCTION(vkCreateDescriptorSetLayout);
  HOPSIZE_FUNCTION(vkCreateDevice);
  HOPSIZE_FUNCTION(vkCreateFence);
  HOPSIZE_FUNCTION(vkCreateInstance);
  HOPSIZE_FUNCTION(vkCreatePipelineLayout);
  HOPSIZE_FUNCTION(vkCreateShaderModule);
  HOPSIZE_FUNCTION(vkDestroyBuffer);
  HOPSIZE_FUNCTION(vkDestroyCommandPool);
  HOPSIZE_FUNCTION(vkDestroyDescriptorPool);
  HOPSIZE_FUNCTION(vkDestroyDescriptorSetLayout);
  HOPSIZE_FUNCTION(vkDestroyDevice);
  HOPSIZE_FUNCTION(vkDestroyFence);
  HOPSIZE_FUNCTION(vkDestroyPipeline);
  HOPSIZE_FUNCTION(vkDestroyPipelineLayout);
  HOPSIZE_FUNCTION(vkDestroyShaderModule);
  HOPSIZE_FUNCTION(vkEndCommandBuffer);
  HOPSIZE_FUNCTION(vkEnumerateDeviceExtensionProperties);
  HOPSIZE_FUNCTION(vkEnumeratePhysicalDevices);
  HOPSIZE_FUNCTION(vkFreeMemory);
  HOPSIZE_FUNCTION(vkGetBufferMemoryRequirements);
  HOPSIZE_FUNCTION(vkGetDeviceQueue);
  HOPSIZE_FUNCTION(vkGetFenceStatus);
  HOPSIZE_FUNCTION(vkGetPhysicalDeviceFeatures2);
  HOPSIZE_FUNCTION(vkGetPhysicalDeviceMemoryProperties);
  HOPSIZE_FUNCTION(vkGetPhysicalDeviceProperties2);
  HOPSIZE_FUNCTION(vkGetPhysicalDeviceQueueFamilyProperties);
  HOPSIZE_FUNCTION(vkMapMemory);
  HOPSIZE_FUNCTION(vkQueueSubmit);
  HOPSIZE_FUNCTION(vkResetCommandPool);
  HOPSIZE_FUNCTION(vkResetDescriptorPool);
  HOPSIZE_FUNCTION(vkResetFences);
  HOPSIZE_FUNCTION(vkUpdateDescriptorSets);
  HOPSIZE_FUNCTION(vkWaitForFences);
#undef HOPSIZE_FUNCTION
};

/// Loads the loader at the first call.
const Api& api();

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
