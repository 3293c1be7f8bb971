#include "gpu/drivers/opencl/api.hpp"

#include "base/message.hpp"

namespace hopsize::gpu::opencl {

detail::Library<DeviceError> load_library() {
  // A host's handles belong to the OpenCL that it has linked, or that a debugger has preloaded.
  const bool present =
      detail::find_symbol(detail::open_library(""), "clGetPlatformIDs").address != nullptr;
  return detail::Library<DeviceError>({present ? "" : detail::library_file("OpenCL", 1)},
                                      "no OpenCL loader is installed");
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
