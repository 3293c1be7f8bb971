#pragma once

#include <wgpu.h>

#include <memory>
#include <string>
#include <type_traits>

#include "gpu/drivers/library.hpp"
#include "gpu/drivers/process_guard.hpp"

namespace hopsize::gpu::webgpu {

/// Throws unless its version is one whose structures we know.
Library load_library();

struct Api {
  Library library = load_library();
  ProcessGuard process{"WebGPU"};

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declared name.
#define HOPSIZE_FUNCTION(name) decltype(&::name) name = library[#name]
  HOPSIZE_FUNCTION(wgpuAdapterGetInfo);
  HOPSIZE_FUNCTION(wgpuAdapterGetLimits);
  HOPSIZE_FUNCTION(wgpuAdapterInfoFreeMembers);
  HOPSIZE_FUNCTION(wgpuAdapterRelease);
  HOPSIZE_FUNCTION(wgpuAdapterRequestDevice);
  HOPSIZE_FUNCTION(wgpuBindGroupLayoutRelease);
  HOPSIZE_FUNCTION(wgpuBindGroupRelease);
  HOPSIZE_FUNCTION(wgpuBufferGetConstMappedRange);
  HOPSIZE_FUNCTION(wgpuBufferMapAsync);
  HOPSIZE_FUNCTION(wgpuBufferRelease);
  HOPSIZE_FUNCTION(wgpuBufferUnmap);
  HOPSIZE_FUNCTION(wgpuCommandBufferRelease);
  HOPSIZE_FUNCTION(wgpuCommandEncoderBeginComputePass);
  HOPSIZE_FUNCTION(wgpuCommandEncoderClearBuffer);
  HOPSIZE_FUNCTION(wgpuCommandEncoderCopyBufferToBuffer);
  HOPSIZE_FUNCTION(wgpuCommandEncoderFinish);
  HOPSIZE_FUNCTION(wgpuCommandEncoderRelease);
  HOPSIZE_FUNCTION(wgpuComputePassEncoderDispatchWorkgroups);
  HOPSIZE_FUNCTION(wgpuComputePassEncoderEnd);
  HOPSIZE_FUNCTION(wgpuComputePassEncoderRelease);
  HOPSIZE_FUNCTION(wgpuComputePassEncoderSetBindGroup);
  HOPSIZE_FUNCTION(wgpuComputePassEncoderSetPipeline);
  HOPSIZE_FUNCTION(wgpuComputePipelineRelease);
  HOPSIZE_FUNCTION(wgpuCreateInstance);
  HOPSIZE_FUNCTION(wgpuDeviceCreateBindGroup);
  HOPSIZE_FUNCTION(wgpuDeviceCreateBindGroupLayout);
  HOPSIZE_FUNCTION(wgpuDeviceCreateBuffer);
  HOPSIZE_FUNCTION(wgpuDeviceCreateCommandEncoder);
  HOPSIZE_FUNCTION(wgpuDeviceCreateComputePipeline);
  HOPSIZE_FUNCTION(wgpuDeviceCreatePipelineLayout);
  HOPSIZE_FUNCTION(wgpuDeviceCreateShaderModule);
  HOPSIZE_FUNCTION(wgpuDeviceGetQueue);
  HOPSIZE_FUNCTION(wgpuDevicePoll);
  HOPSIZE_FUNCTION(wgpuDeviceRelease);
  HOPSIZE_FUNCTION(wgpuInstanceEnumerateAdapters);
  HOPSIZE_FUNCTION(wgpuPipelineLayoutRelease);
  HOPSIZE_FUNCTION(wgpuQueueRelease);
  HOPSIZE_FUNCTION(wgpuQueueSubmit);
  HOPSIZE_FUNCTION(wgpuQueueWriteBuffer);
  HOPSIZE_FUNCTION(wgpuShaderModuleRelease);
#undef HOPSIZE_FUNCTION
};

/// Loads wgpu-native at the first call. Throws in a forked child.
const Api& api();

std::string text_of(WGPUStringView view);

/// A device's handler of errors, without which wgpu-native aborts. It runs inside the failing call.
WGPUUncapturedErrorCallbackInfo error_handler();

/// Throws "WebGPU could not `action`: ..." if a call of this thread has failed since the last
/// check.
void check(const char* action);

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// WebGPU itself keeps an object until the commands that use it have run.
template <class Handle>
Owned<Handle> own(Handle handle, void (*release)(Handle)) {
  return {handle, [release, &process = api().process](Handle owned) {
            if (owned != nullptr && process.may_release()) {
              release(owned);
            }
          }};
}

}  // namespace hopsize::gpu::webgpu
