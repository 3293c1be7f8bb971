#pragma once

#include <cstdint>
#include <functional>

#include "base/interruption.hpp"
#include "hopsize/device.hpp"

namespace hopsize::detail {

inline constexpr int kMaxThreads = 256;

/// The threads worth waking for a job that touches this many samples. A cap of 0 allows one for
/// each core that the process may run on.
int thread_count(std::int64_t samples, int cap);

/// While one exists, this thread's loops run on the threads of the host program, if it offers them.
class HostThreads {
 public:
  explicit HostThreads(const RunOptions& how);
  HostThreads(const HostThreads&) = delete;
  HostThreads& operator=(const HostThreads&) = delete;
  ~HostThreads();

 private:
  const RunOptions* outer_;
};

void run_on_threads(std::int64_t count, int threads, const std::function<void(std::int64_t)>& task);

/// Runs task(0) to task(count - 1) on the caller's thread and up to threads - 1 others, and passes
/// on the first exception. Safe for concurrent callers and after a fork. With one thread it neither
/// locks nor allocates.
template <class Task>
void parallel_for(std::int64_t count, int threads, const Task& task) {
  if (threads > 1 && count > 1) {
    run_on_threads(count, threads, std::cref(task));
    return;
  }
  for (std::int64_t index = 0; index < count; ++index) {
    Interruption::poll_rarely();
    task(index);
  }
}

}  // namespace hopsize::detail
