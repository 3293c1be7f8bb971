#include "base/parallel.hpp"

#include <algorithm>
#include <utility>

#include "base/shared_work.hpp"
#include "base/threads.hpp"

namespace hopsize::detail {
namespace {

/// About 50 microseconds of work, which is what waking a thread can cost.
constexpr std::int64_t kSamplesPerThread = 1 << 17;

thread_local const RunOptions* hosts_threads = nullptr;

void work_for_host(void* shared, std::int64_t /*index*/) {
  auto& work = *static_cast<SharedWork*>(shared);
  const FloatModes hosts_own;
  work.callers_modes.apply();
  work.work();
  hosts_own.apply();
}

}  // namespace

#ifndef HOPSIZE_WITH_THREADS
int usable_cores() { return 1; }
void run_on_pool(SharedWork& work) { work.work(); }
void join_pool() {}
#endif

HostThreads::HostThreads(const RunOptions& how)
    : outer_(std::exchange(hosts_threads, how.parallel_for != nullptr ? &how : nullptr)) {}

HostThreads::~HostThreads() { hosts_threads = outer_; }

int thread_count(std::int64_t samples, int cap) {
  const std::int64_t useful = std::min<std::int64_t>(samples / kSamplesPerThread, kMaxThreads);
  if (useful <= 1) {
    return 1;
  }
  return std::clamp(cap > 0 ? cap : usable_cores(), 1, static_cast<int>(useful));
}

void run_on_threads(std::int64_t count, int threads,
                    const std::function<void(std::int64_t)>& task) {
  SharedWork work{task, count, static_cast<int>(std::min<std::int64_t>(threads, count))};
  if (const RunOptions* host = hosts_threads) {
    host->parallel_for(host->parallel_context, work.threads, work_for_host, &work);
    // A host that gave up on its tasks must not leave a part of the result unwritten.
    work.work();
  } else {
    run_on_pool(work);
  }
  if (work.error) {
    std::rethrow_exception(work.error);
  }
}

}  // namespace hopsize::detail
