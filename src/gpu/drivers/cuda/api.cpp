#include "gpu/drivers/cuda/api.hpp"

#include "base/message.hpp"

namespace hopsize::gpu::cuda {
namespace {

void check_with(const Api& driver, Status status, const char* action) {
  if (status == kSuccess) {
    return;
  }
  const char* text = nullptr;
  driver.error_string(status, &text);
  // A child gets this status when some other library of its parent has used CUDA.
  const char* hint = status == kNotInitialized ? "; CUDA cannot be used in a forked child" : "";
  throw DeviceError(detail::message("CUDA could not ", action, ": ",
                                    text != nullptr ? text : "unknown error", " (", status, ")",
                                    hint));
}

}  // namespace

const Api& api() {
  const Api& driver = detail::loaded<Api>();
  static const Status kStarted = driver.init(0);
  check_with(driver, kStarted, "start");
  return driver;
}

void check(Status status, const char* action) {
  if (status != kSuccess) {
    check_with(api(), status, action);
  }
}

}  // namespace hopsize::gpu::cuda
