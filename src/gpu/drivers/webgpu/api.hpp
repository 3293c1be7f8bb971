#pragma once

#include <wgpu.h>

#include <string>

#include "base/library.hpp"
#include "gpu/drivers/process_guard.hpp"
#include "hopsize/device.hpp"

namespace hopsize::gpu::webgpu {

/// Throws unless its version is one whose structures we know.
detail::Library<DeviceError> load_library();

struct Api {
  detail::Library<DeviceError> library = load_library();
  ProcessGuard process{"WebGPU"};

  HOPSIZE_IMPORT(wgpuAdapterGetInfo);
  HOPSIZE_IMPORT(wgpuAdapterGetLimits);
  HOPSIZE_IMPORT(wgpuAdapterInfoFreeMembers);
  HOPSIZE_IMPORT(wgpuAdapterRelease);
  HOPSIZE_IMPORT(wgpuAdapterRequestDevice);
  HOPSIZE_IMPORT(wgpuBindGroupLayoutRelease);
  HOPSIZE_IMPORT(wgpuBindGroupRelease);
  HOPSIZE_IMPORT(wgpuBufferGetConstMappedRange);
  HOPSIZE_IMPORT(wgpuBufferMapAsync);
  HOPSIZE_IMPORT(wgpuBufferRelease);
  HOPSIZE_IMPORT(wgpuBufferUnmap);
  HOPSIZE_IMPORT(wgpuCommandBufferRelease);
  HOPSIZE_IMPORT(wgpuCommandEncoderBeginComputePass);
  HOPSIZE_IMPORT(wgpuCommandEncoderClearBuffer);
  HOPSIZE_IMPORT(wgpuCommandEncoderCopyBufferToBuffer);
  HOPSIZE_IMPORT(wgpuCommandEncoderFinish);
  HOPSIZE_IMPORT(wgpuCommandEncoderRelease);
  HOPSIZE_IMPORT(wgpuComputePassEncoderDispatchWorkgroups);
  HOPSIZE_IMPORT(wgpuComputePassEncoderEnd);
  HOPSIZE_IMPORT(wgpuComputePassEncoderRelease);
  HOPSIZE_IMPORT(wgpuComputePassEncoderSetBindGroup);
  HOPSIZE_IMPORT(wgpuComputePassEncoderSetPipeline);
  HOPSIZE_IMPORT(wgpuComputePipelineRelease);
  HOPSIZE_IMPORT(wgpuCreateInstance);
  HOPSIZE_IMPORT(wgpuDeviceCreateBindGroup);
  HOPSIZE_IMPORT(wgpuDeviceCreateBindGroupLayout);
  HOPSIZE_IMPORT(wgpuDeviceCreateBuffer);
  HOPSIZE_IMPORT(wgpuDeviceCreateCommandEncoder);
  HOPSIZE_IMPORT(wgpuDeviceCreateComputePipeline);
  HOPSIZE_IMPORT(wgpuDeviceCreatePipelineLayout);
  HOPSIZE_IMPORT(wgpuDeviceCreateShaderModuleTrusted);
  HOPSIZE_IMPORT(wgpuDeviceGetQueue);
  HOPSIZE_IMPORT(wgpuDevicePoll);
  HOPSIZE_IMPORT(wgpuDeviceRelease);
  HOPSIZE_IMPORT(wgpuInstanceEnumerateAdapters);
  HOPSIZE_IMPORT(wgpuPipelineLayoutRelease);
  HOPSIZE_IMPORT(wgpuQueueRelease);
  HOPSIZE_IMPORT(wgpuQueueSubmit);
  HOPSIZE_IMPORT(wgpuQueueWriteBuffer);
  HOPSIZE_IMPORT(wgpuShaderModuleRelease);
};

/// Loads wgpu-native at the first call. Throws in a forked child.
const Api& api();

std::string text_of(WGPUStringView view);

/// A device's handler of errors, without which wgpu-native aborts. It runs inside the failing call.
WGPUUncapturedErrorCallbackInfo error_handler();

/// Throws "WebGPU could not `action`: ..." if a call of this thread has failed since the last
/// check.
void check(const char* action);

auto own(auto handle, auto release) { return api().process.own(handle, release); }

}  // namespace hopsize::gpu::webgpu
