#include "gpu/drivers/opencl/api.hpp"

#include <dlfcn.h>

#include "hopsize/device.hpp"
#include "plan/message.hpp"

namespace hopsize::gpu::opencl {

Library load_library() {
  // A host's handles belong to the OpenCL that it has linked, or that a debugger has preloaded.
  const bool present = dlsym(RTLD_DEFAULT, "clGetPlatformIDs") != nullptr;
  return {{present ? "" : "libOpenCL.so.1"}, "no OpenCL loader is installed"};
}

const Api& api() {
  // Never destroyed: static objects of the host program may hold a device.
  static const Api& loader = *new Api;
  loader.process.check();
  return loader;
}

void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) {
    return;
  }
  const bool memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                      status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
  throw DeviceError(detail::message("OpenCL could not ", action, ": ",
                                    memory ? "out of memory" : "error", " (", status, ")"));
}

}  // namespace hopsize::gpu::opencl
