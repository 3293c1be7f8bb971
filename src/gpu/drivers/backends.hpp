#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/drivers/driver.hpp"

namespace hopsize::gpu {

// For each back end: a description of each device, or a DeviceError that says why there is none;
// and the device at an index into that list.

std::vector<std::string> describe_cuda_devices();
std::shared_ptr<Driver> open_cuda(int index);

std::vector<std::string> describe_opencl_devices();
std::shared_ptr<Driver> open_opencl(int index);

}  // namespace hopsize::gpu
