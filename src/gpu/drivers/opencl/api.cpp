#include "gpu/drivers/opencl/api.hpp"

#include "base/message.hpp"
#include "base/system.hpp"

namespace hopsize::gpu::opencl {

detail::Library<DeviceError> load_library() {
  // A host's handles belong to the OpenCL that it has linked, or that a debugger has preloaded.
  const bool present =
      detail::find_symbol(detail::open_library(""), "clGetPlatformIDs").address != nullptr;
  const char* loader = detail::for_system(
      "libOpenCL.so.1", "/System/Library/Frameworks/OpenCL.framework/OpenCL", "OpenCL.dll");
  return detail::Library<DeviceError>({present ? "" : loader}, "no OpenCL loader is installed");
}

const Api& api() {
  const Api& loader = detail::loaded<Api>();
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
