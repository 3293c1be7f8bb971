#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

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

auto own(auto handle, auto release) { return api().process.own(handle, release); }

}  // namespace hopsize::gpu::opencl
