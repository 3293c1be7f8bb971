#include "gpu/drivers/webgpu/api.hpp"

#include <cstdint>
#include <cstdlib>
#include <utility>
#include <vector>

#include "hopsize/device.hpp"
#include "plan/message.hpp"

namespace hopsize::gpu::webgpu {
namespace {

/// Its structures change from one major version to the next.
constexpr std::uint32_t kMajorVersion = 29;

thread_local std::string first_error;

std::vector<std::string> library_files() {
  if (const char* chosen = std::getenv("HOPSIZE_WGPU_LIBRARY"); chosen != nullptr && *chosen != 0) {
    return {chosen};
  }
  std::vector<std::string> files;
  for (const std::filesystem::path& packages : python_package_folders()) {
    files.push_back(packages / "wgpu/resources/libwgpu_native-release.so");
  }
  files.emplace_back("libwgpu_native.so");
  return files;
}

}  // namespace

Library load_library() {
  Library library(library_files(),
                  "wgpu-native was not found: run `pip install 'wgpu==0.33.*'`, and outside Python "
                  "set HOPSIZE_WGPU_LIBRARY to its libwgpu_native-release.so");
  const decltype(&wgpuGetVersion) version = library["wgpuGetVersion"];
  if (const std::uint32_t major = version() >> 24; major != kMajorVersion) {
    throw DeviceError(detail::message("wgpu-native has version ", major, ", and hopsize needs ",
                                      kMajorVersion, ": run `pip install 'wgpu==0.33.*'`"));
  }
  return library;
}

const Api& api() {
  // Never destroyed: static objects of the host program may hold a device.
  static const Api& loaded = *new Api;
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
