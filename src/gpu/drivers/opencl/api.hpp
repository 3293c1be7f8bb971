#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <type_traits>

#include "gpu/drivers/library.hpp"
#include "gpu/drivers/process_guard.hpp"

namespace hopsize::gpu::opencl {

Library load_library();

struct Api {
  Library library = load_library();
  ProcessGuard process{"OpenCL"};

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declared name.
#define HOPSIZE_FUNCTION(name) decltype(&::name) name = library[#name]
  HOPSIZE_FUNCTION(clBuildProgram);
  HOPSIZE_FUNCTION(clCreateBuffer);
  HOPSIZE_FUNCTION(clCreateCommandQueue);
  HOPSIZE_FUNCTION(clCreateContext);
  HOPSIZE_FUNCTION(clCreateKernel);
  HOPSIZE_FUNCTION(clCreateProgramWithBinary);
  HOPSIZE_FUNCTION(clCreateProgramWithSource);
  HOPSIZE_FUNCTION(clEnqueueCopyBuffer);
  HOPSIZE_FUNCTION(clEnqueueCopyBufferRect);
  HOPSIZE_FUNCTION(clEnqueueFillBuffer);
  HOPSIZE_FUNCTION(clEnqueueNDRangeKernel);
  HOPSIZE_FUNCTION(clEnqueueReadBuffer);
  HOPSIZE_FUNCTION(clEnqueueWriteBuffer);
  HOPSIZE_FUNCTION(clFinish);
  HOPSIZE_FUNCTION(clFlush);
  HOPSIZE_FUNCTION(clGetCommandQueueInfo);
  HOPSIZE_FUNCTION(clGetDeviceIDs);
  HOPSIZE_FUNCTION(clGetDeviceInfo);
  HOPSIZE_FUNCTION(clGetKernelWorkGroupInfo);
  HOPSIZE_FUNCTION(clGetPlatformIDs);
  HOPSIZE_FUNCTION(clGetProgramBuildInfo);
  HOPSIZE_FUNCTION(clGetProgramInfo);
  HOPSIZE_FUNCTION(clReleaseCommandQueue);
  HOPSIZE_FUNCTION(clReleaseContext);
  HOPSIZE_FUNCTION(clReleaseKernel);
  HOPSIZE_FUNCTION(clReleaseMemObject);
  HOPSIZE_FUNCTION(clReleaseProgram);
  HOPSIZE_FUNCTION(clRetainCommandQueue);
  HOPSIZE_FUNCTION(clRetainContext);
  HOPSIZE_FUNCTION(clSetKernelArg);
#undef HOPSIZE_FUNCTION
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
