#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <type_traits>

#include "base/library.hpp"
#include "gpu/drivers/process_guard.hpp"
#include "hopsize/device.hpp"

namespace hopsize::gpu::opencl {

detail::Library<DeviceError> load_library();

struct Api {
  detail::Library<DeviceError> library = load_library();
  ProcessGuard process{"OpenCL"};

  HOPSIZE_IMPORT(clBuildProgram);
  HOPSIZE_IMPORT(clCreateBuffer);
  HOPSIZE_IMPORT(clCreateCommandQueue);
  HOPSIZE_IMPORT(clCreateContext);
  HOPSIZE_IMPORT(clCreateKernel);
  HOPSIZE_IMPORT(clCreateProgramWithBinary);
  HOPSIZE_IMPORT(clCreateProgramWithSource);
  HOPSIZE_IMPORT(clEnqueueCopyBuffer);
  HOPSIZE_IMPORT(clEnqueueCopyBufferRect);
  HOPSIZE_IMPORT(clEnqueueFillBuffer);
  HOPSIZE_IMPORT(clEnqueueNDRangeKernel);
  HOPSIZE_IMPORT(clEnqueueReadBuffer);
  HOPSIZE_IMPORT(clEnqueueWriteBuffer);
  HOPSIZE_IMPORT(clFinish);
  HOPSIZE_IMPORT(clFlush);
  HOPSIZE_IMPORT(clGetCommandQueueInfo);
  HOPSIZE_IMPORT(clGetDeviceIDs);
  HOPSIZE_IMPORT(clGetDeviceInfo);
  HOPSIZE_IMPORT(clGetKernelWorkGroupInfo);
  HOPSIZE_IMPORT(clGetPlatformIDs);
  HOPSIZE_IMPORT(clGetProgramBuildInfo);
  HOPSIZE_IMPORT(clGetProgramInfo);
  HOPSIZE_IMPORT(clReleaseCommandQueue);
  HOPSIZE_IMPORT(clReleaseContext);
  HOPSIZE_IMPORT(clReleaseKernel);
  HOPSIZE_IMPORT(clReleaseMemObject);
  HOPSIZE_IMPORT(clReleaseProgram);
  HOPSIZE_IMPORT(clRetainCommandQueue);
  HOPSIZE_IMPORT(clRetainContext);
  HOPSIZE_IMPORT(clSetKernelArg);
};

/// Loads the loader at the first call. Throws in a forked child.
const Api& api();

/// Throws "OpenCL could not `action`: ...".
void check(cl_int status, const char* action);

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// OpenCL itself keeps an object until the commands that use it have run.
template <class Handle>
Owned<Handle> own(Handle handle, cl_int (*release)(Handle)) {
  return {handle, [release, &process = api().process](Handle owned) {
            if (owned != nullptr && process.may_release()) {
              release(owned);
            }
          }};
}

}  // namespace hopsize::gpu::opencl
