#include "gpu/drivers/vulkan/hardware.hpp"

#include <algorithm>
#include <limits>
#include <string_view>

#include "base/message.hpp"

namespace hopsize::gpu::vulkan {
namespace {

/// Of the loader, if there is no device.
bool has_extension(VkPhysicalDevice device, std::string_view name) {
  std::uint32_t count = 0;
  const auto list = [&](VkExtensionProperties* target) {
    check(device != nullptr
              ? api().vkEnumerateDeviceExtensionProperties(device, nullptr, &count, target)
              : api().vkEnumerateInstanceExtensionProperties(nullptr, &count, target),
          "list its extensions");
  };
  list(nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  list(extensions.data());
  return std::ranges::any_of(
      extensions, [&](const auto& extension) { return name == extension.extensionName; });
}

VkInstance create_instance() {
  auto application = typed<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.pEngineName = "hopsize";
  application.apiVersion = VK_API_VERSION_1_2;
  auto info = typed<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;
  // The loader hides MoltenVK from a program that does not ask for such drivers.
  const char* const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  if (has_extension(nullptr, portability)) {
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    info.enabledExtensionCount = 1;
    info.ppEnabledExtensionNames = &portability;
  }
  VkInstance instance = VK_NULL_HANDLE;
  check(api().vkCreateInstance(&info, nullptr, &instance), "start");
  return instance;
}

/// `extension` is a structure to fill as well.
VkPhysicalDeviceProperties properties(VkPhysicalDevice device, void* extension = nullptr) {
  auto all = typed<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  all.pNext = extension;
  api().vkGetPhysicalDeviceProperties2(device, &all);
  return all.properties;
}

std::vector<VkQueueFamilyProperties> queue_families(VkPhysicalDevice device) {
  std::uint32_t count = 0;
  api().vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  api().vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  return families;
}

bool can_draw(const VkQueueFamilyProperties& family) {
  return (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0;
}

/// Those that cannot draw come first: there, NVIDIA's cards give kernels twice the shared memory.
std::vector<std::uint32_t> compute_families(VkPhysicalDevice device) {
  const std::vector<VkQueueFamilyProperties> families = queue_families(device);
  std::vector<std::uint32_t> indices;
  for (std::uint32_t index = 0; index < families.size(); ++index) {
    if ((families[index].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) {
      indices.push_back(index);
    }
  }
  std::ranges::stable_sort(indices, {},
                           [&](std::uint32_t index) { return can_draw(families[index]); });
  return indices;
}

int rank(VkPhysicalDevice device) {
  const VkPhysicalDeviceType type = properties(device).deviceType;
  return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 0
         : type == VK_PHYSICAL_DEVICE_TYPE_CPU        ? 2
                                                      : 1;
}

}  // namespace

std::vector<VkPhysicalDevice> find_devices() {
  api().process.check();
  // Never destroyed, which would unload the drivers.
  static VkInstance instance = create_instance();
  std::uint32_t count = 0;
  check(api().vkEnumeratePhysicalDevices(instance, &count, nullptr), "list its devices");
  std::vector<VkPhysicalDevice> devices(count);
  check(api().vkEnumeratePhysicalDevices(instance, &count, devices.data()), "list its devices");
  std::erase_if(devices, [](VkPhysicalDevice device) {
    return properties(device).apiVersion < VK_API_VERSION_1_1 || compute_families(device).empty();
  });
  std::ranges::stable_sort(devices, {}, rank);
  return devices;
}

std::string describe(VkPhysicalDevice device) { return properties(device).deviceName; }

VulkanHost create_device(VkPhysicalDevice physical_device) {
  auto narrow = typed<VkPhysicalDevice16BitStorageFeatures>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES);
  auto layout = typed<VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR);
  const char* const extension = VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME;
  const bool is_extended = properties(physical_device).apiVersion >= VK_API_VERSION_1_2 &&
                           has_extension(physical_device, extension);
  narrow.pNext = is_extended ? &layout : nullptr;
  auto features = typed<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  features.pNext = &narrow;
  api().vkGetPhysicalDeviceFeatures2(physical_device, &features);
  VulkanHost host = {.physical_device = physical_device,
                     .queue_family = compute_families(physical_device).front(),
                     .storage_buffer_16bit_access = narrow.storageBuffer16BitAccess != 0,
                     .workgroup_memory_explicit_layout = layout.workgroupMemoryExplicitLayout != 0};

  const float priority = 1;
  auto queue = typed<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queue.queueFamilyIndex = host.queue_family;
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  auto info = typed<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  info.pNext = &narrow;
  std::vector<const char*> extensions;
  if (is_extended) {
    extensions.push_back(extension);
  }
  // A device that has this demands it. The kernels use nothing that such a device leaves out.
  if (const char* subset = "VK_KHR_portability_subset"; has_extension(physical_device, subset)) {
    extensions.push_back(subset);
  }
  info.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queue;
  check(api().vkCreateDevice(physical_device, &info, nullptr, &host.device), "open the device");
  api().vkGetDeviceQueue(host.device, host.queue_family, 0, &host.queue);
  return host;
}

void require_usable(const VulkanHost& host) {
  detail::require(
      host.physical_device != nullptr && host.device != nullptr && host.queue != nullptr,
      "the Vulkan host's physical_device, device and queue must not be null");
  const std::uint32_t version = properties(host.physical_device).apiVersion;
  detail::require(version >= VK_API_VERSION_1_1, "the device has Vulkan 1.0, and 1.1 is needed");
  detail::require(std::ranges::count(compute_families(host.physical_device), host.queue_family) > 0,
                  "queue_family is ", host.queue_family, ", and must be a family that can compute");
}

Limits read_limits(const VulkanHost& host) {
  const VkPhysicalDeviceProperties all = properties(host.physical_device);
  const VkPhysicalDeviceLimits& device = all.limits;
  const std::int64_t alignment = std::max<std::int64_t>(device.minStorageBufferOffsetAlignment, 16);
  const std::int64_t range = std::min<std::int64_t>(device.maxStorageBufferRange,
                                                    max_allocation_bytes(host.physical_device));
  Limits limits = {.max_threads = static_cast<int>(std::min(device.maxComputeWorkGroupInvocations,
                                                            device.maxComputeWorkGroupSize[0])),
                   .max_shared_bytes = static_cast<int>(device.maxComputeSharedMemorySize),
                   .max_groups = std::min<std::int64_t>(device.maxComputeWorkGroupCount[0],
                                                        std::numeric_limits<std::int32_t>::max()),
                   .max_bindings = static_cast<int>(std::min(
                       {device.maxPerStageDescriptorStorageBuffers, device.maxPerStageResources,
                        device.maxDescriptorSetStorageBuffers, std::uint32_t{kMaxBindings}})),
                   .max_binding_bytes = range / alignment * alignment,
                   .binding_alignment = static_cast<int>(alignment),
                   .wide_access = true,
                   .shared_views = host.workgroup_memory_explicit_layout,
                   .narrow_stores = host.storage_buffer_16bit_access,
                   .short_code = all.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                   .cuts_loops = all.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU};
  limits.recognize(all.vendorID, all.deviceID,
                   can_draw(queue_families(host.physical_device).at(host.queue_family)));
  return limits;
}

std::int64_t max_allocation_bytes(VkPhysicalDevice device) {
  auto sizes = typed<VkPhysicalDeviceMaintenance3Properties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES);
  properties(device, &sizes);
  return static_cast<std::int64_t>(std::min<std::uint64_t>(
      sizes.maxMemoryAllocationSize, std::numeric_limits<std::int64_t>::max()));
}

}  // namespace hopsize::gpu::vulkan
