#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/drivers/driver.hpp"
#include "hopsize/opencl.hpp"
#include "hopsize/vulkan.hpp"

namespace hopsize::gpu {

// For each back end: a description of each device, or a DeviceError that says why there is none;
// and the device at an index into that list.

std::vector<std::string> describe_cuda_devices();
std::shared_ptr<Driver> open_cuda(int index);
/// Throws what opening the card would, if no NVRTC serves it.
void require_cuda_compiler(int index);

std::vector<std::string> describe_opencl_devices();
std::shared_ptr<Driver> open_opencl(int index);

std::vector<std::string> describe_vulkan_devices();
std::shared_ptr<Driver> open_vulkan(int index);

std::vector<std::string> describe_webgpu_devices();
std::shared_ptr<Driver> open_webgpu(int index);

// Drivers on a host program's device.
std::shared_ptr<Driver> adopt_opencl(_cl_command_queue* queue);
std::shared_ptr<Driver> adopt_vulkan(const VulkanHost& host);

}  // namespace hopsize::gpu
