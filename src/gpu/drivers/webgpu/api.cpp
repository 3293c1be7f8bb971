#include "gpu/drivers/webgpu/api.hpp"

#include <cstdint>
#include <cstdlib>
#include <utility>
#include <vector>

#include "base/message.hpp"
#include "base/python_packages.hpp"

namespace hopsize::gpu::webgpu {
namespace {

/// Its structures change from one major version to the next.
constexpr std::uint32_t kMajorVersion = 29;

thread_local std::string first_error;

detail::Library<DeviceError> load_version(const std::string& file) {
  detail::Library<DeviceError> library({file}, "wgpu-native does not load");
  const decltype(&wgpuGetVersion) version = library["wgpuGetVersion"];
  if (const std::uint32_t major = version() >> 24; major != kMajorVersion) {
    throw DeviceError(
        detail::message(file, " has version ", major, ", and hopsize needs ", kMajorVersion));
  }
  return library;
}

std::vector<std::string> candidates() {
  std::vector<std::string> files;
  const auto add = [&](const std::vector<std::filesystem::path>& packages) {
    for (const std::filesystem::path& folder : packages) {
      const std::filesystem::path file = folder / "wgpu/resources/libwgpu_native-release.so";
      if (std::error_code ignored; exists(file, ignored)) {
        files.push_back(file);
      }
    }
  };
  add(detail::packages_in_use());
  files.emplace_back("libwgpu_native.so");
  add(detail::packages_of_pip());
  return files;
}

}  // namespace

detail::Library<DeviceError> load_library() {
  const char* chosen = std::getenv("HOPSIZE_WGPU_LIBRARY");
  const bool is_chosen = chosen != nullptr && *chosen != 0;
  std::string failure;
  for (const std::string& file : is_chosen ? std::vector<std::string>{chosen} : candidates()) {
    try {
      return load_version(file);
    } catch (const DeviceError& error) {
      failure += detail::message(error.what(), "; ");
    }
  }
  throw DeviceError(detail::message(failure, is_chosen ? "unset HOPSIZE_WGPU_LIBRARY and " : "",
                                    "run `pip install 'wgpu==0.33.*'`"));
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
