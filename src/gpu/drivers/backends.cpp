#include "gpu/drivers/backends.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"

namespace hopsize::gpu {
namespace {

using detail::message;

struct Backend {
  std::string_view name;
  /// Null in a build without this back end.
  std::vector<std::string> (*describe)() = nullptr;
  std::shared_ptr<Driver> (*open)(int index) = nullptr;
  /// Throws if a device that the driver lists cannot be used.
  void (*require_usable)(int index) = nullptr;
};

constexpr std::array kBackends = {
#ifdef HOPSIZE_WITH_CUDA
    Backend{"cuda", describe_cuda_devices, open_cuda, require_cuda_compiler},
#else
    Backend{"cuda"},
#endif
#ifdef HOPSIZE_WITH_OPENCL
    Backend{"opencl", describe_opencl_devices, open_opencl},
#else
    Backend{"opencl"},
#endif
#ifdef HOPSIZE_WITH_VULKAN
    Backend{"vulkan", describe_vulkan_devices, open_vulkan},
#else
    Backend{"vulkan"},
#endif
#ifdef HOPSIZE_WITH_WEBGPU
    Backend{"webgpu", describe_webgpu_devices, open_webgpu},
#else
    Backend{"webgpu"},
#endif
};

const Backend& find_backend(std::string_view name) {
  const auto found = std::ranges::find(kBackends, name, &Backend::name);
  if (found == kBackends.end()) {
    throw DeviceError("there is no such back end");
  }
  return *found;
}

std::vector<std::string> describe(const Backend& backend) {
  if (backend.describe == nullptr) {
    throw DeviceError("this build of hopsize leaves the back end out");
  }
  std::vector<std::string> descriptions = backend.describe();
  if (descriptions.empty()) {
    throw DeviceError("the driver reports no device");
  }
  return descriptions;
}

/// Throws the first device's reason if none is usable.
std::vector<DeviceInfo> list(const Backend& backend) {
  std::vector<DeviceInfo> devices;
  for (const std::string& description : describe(backend)) {
    const int index = static_cast<int>(devices.size());
    devices.push_back({message(backend.name, ":", index), true, description});
    try {
      if (backend.require_usable != nullptr) {
        backend.require_usable(index);
      }
    } catch (const DeviceError& error) {
      devices.back() = {devices.back().name, false, error.what()};
    }
  }
  if (std::ranges::none_of(devices, &DeviceInfo::usable)) {
    throw DeviceError(devices.front().description);
  }
  return devices;
}

}  // namespace

#ifndef HOPSIZE_WITH_OPENCL
std::shared_ptr<Driver> adopt_opencl(_cl_command_queue* /*queue*/) {
  throw DeviceError("this build of hopsize leaves OpenCL out");
}
#endif

#ifndef HOPSIZE_WITH_VULKAN
std::shared_ptr<Driver> adopt_vulkan(const VulkanHost& /*host*/) {
  throw DeviceError("this build of hopsize leaves Vulkan out");
}
#endif

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices;
  for (const Backend& backend : kBackends) {
    try {
      std::ranges::move(list(backend), std::back_inserter(devices));
    } catch (const std::exception& error) {
      devices.push_back({std::string(backend.name), false, error.what()});
    }
  }
  return devices;
}

std::string describe_hardware(std::string_view backend, int index) {
  return message(backend, " ", describe(find_backend(backend)).at(index));
}

std::shared_ptr<Driver> open_driver(std::string_view backend, int index) try {
  const auto count = std::ssize(describe(find_backend(backend)));
  if (index < 0 || index >= count) {
    throw DeviceError(message("the last device is ", backend, ":", count - 1));
  }
  return find_backend(backend).open(index);
} catch (const DeviceError& error) {
  throw DeviceError(message("cannot use ", backend, ":", index, ": ", error.what()));
}

}  // namespace hopsize::gpu
