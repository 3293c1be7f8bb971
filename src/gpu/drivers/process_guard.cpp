#include "gpu/drivers/process_guard.hpp"

#include <atomic>
#include <cstdlib>

#include "base/message.hpp"
#include "base/process.hpp"
#include "hopsize/device.hpp"

namespace hopsize::gpu {
namespace {

std::atomic<bool> exiting = false;

}  // namespace

ProcessGuard::ProcessGuard(const char* api_name)
    : api_name_(api_name), forks_(detail::fork_count()) {
  // Handlers run last to first, so this one precedes those of the driver just loaded.
  static_cast<void>(std::atexit([] { exiting = true; }));
}

void ProcessGuard::check() const {
  if (detail::fork_count() != forks_) {
    throw DeviceError(detail::message(
        api_name_, " cannot be used in a forked child of a process that has used it: start ",
        "workers with the \"spawn\" method, or run them on the CPU"));
  }
}

bool ProcessGuard::may_release() const { return detail::fork_count() == forks_ && !exiting; }

}  // namespace hopsize::gpu
