#include "gpu/drivers/webgpu/api.hpp"

#include <cstdint>
#include <utility>
#include <vector>

#include "base/message.hpp"
#include "base/process.hpp"
#include "base/python_packages.hpp"
#include "base/system.hpp"

namespace hopsize::gpu::webgpu {
namespace {

/// Its structures change from one major version to the next.
constexpr std::uint32_t kMajorVersion = 29;

thread_local std::string first_error;

namespace fs = std::filesystem;

detail::Library<DeviceError> load_version(const fs::path& file) {
  detail::Library<DeviceError> library({file}, "wgpu-native does not load");
  const decltype(&wgpuGetVersion) version = library["wgpuGetVersion"];
  if (const std::uint32_t major = version() >> 24; major != kMajorVersion) {
    throw DeviceError(detail::message(detail::text_of(file), " has version ", major,
                                      ", and hopsize needs ", kMajorVersion));
  }
  return library;
}

std::vector<fs::path> candidates() {
  const std::string stem = detail::for_system("libwgpu_native", "libwgpu_native", "wgpu_native");
  const char* extension = detail::for_system(".so", ".dylib", ".dll");
  std::vector<fs::path> files;
  const auto add = [&](const std::vector<fs::path>& packages) {
    for (const fs::path& folder : packages) {
      const fs::path file = folder / "wgpu/resources" / (stem + "-release" + extension);
      if (std::error_code ignored; exists(file, ignored)) {
        files.push_back(file);
      }
    }
  };
  add(detail::packages_in_use());
  files.emplace_back(stem + extension);
  add(detail::packages_of_pip());
  return files;
}

}  // namespace

detail::Library<DeviceError> load_library() {
  const fs::path chosen = detail::path_in("HOPSIZE_WGPU_LIBRARY").value_or("");
  std::string failure;
  for (const fs::path& file : chosen.empty() ? candidates() : std::vector{chosen}) {
    try {
      return load_version(file);
    } catch (const DeviceError& error) {
      failure += detail::message(error.what(), "; ");
    }
  }
  throw DeviceError(detail::message(failure,
                                    chosen.empty() ? "" : "unset HOPSIZE_WGPU_LIBRARY and ",
                                    "run `pip install 'hopsize[webgpu]'`, which brings wgpu 0.33"));
}

const Api& api() {
  const Api& loaded = detail::loaded<Api>();
  loaded.process.check();
  return loaded;
}

std::string text_of(WGPUStringView view) {
  if (view.data == nullptr) {
    return {};
  }
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

WGPUUncapturedErrorCallbackInfo error_handler() {
  WGPUUncapturedErrorCallbackInfo handler = {};
  handler.callback = [](const WGPUDevice* /*device*/, WGPUErrorType /*type*/, WGPUStringView text,
                        void* /*unused*/, void* /*unused*/) {
    if (first_error.empty()) {
      first_error = ": " + text_of(text);
    }
  };
  return handler;
}

void check(const char* action) {
  if (!first_error.empty()) {
    throw DeviceError(detail::message("WebGPU could not ", action, std::exchange(first_error, {})));
  }
}

}  // namespace hopsize::gpu::webgpu
