#include "gpu/drivers/process_guard.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "hopsize/device.hpp"
#include "plan/message.hpp"

namespace hopsize::gpu {
namespace {

// Reading a counter is cheaper than getpid, which is a system call.
std::atomic<int> generation = 0;
std::atomic<bool> exiting = false;

}  // namespace

ProcessGuard::ProcessGuard(const char* api_name) : api_name_(api_name), generation_(generation) {
  pthread_atfork(nullptr, nullptr, [] { ++generation; });
  // Handlers run last to first, so this one precedes those of the driver just loaded.
  static_cast<void>(std::atexit([] { exiting = true; }));
}

void ProcessGuard::check() const {
  if (generation.load(std::memory_order_relaxed) != generation_) {
    throw DeviceError(detail::message(
        api_name_, " cannot be used in a forked child of a process that has used it: start ",
        "workers with the \"spawn\" method, or run them on the CPU"));
  }
}

bool ProcessGuard::may_release() const { return generation == generation_ && !exiting; }

}  // namespace hopsize::gpu
