#include "base/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <vector>

namespace hopsize::detail {
namespace {

/// About 50 microseconds of work, which is what waking a thread can cost.
constexpr std::int64_t kSamplesPerThread = 1 << 17;

int usable_cores() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) {
    return CPU_COUNT(&cores);
  }
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

struct Batch {
  const std::function<void(std::int64_t)>& task;
  std::int64_t count;
  int threads;
  /// Workers round, and flush subnormals, as the caller does.
  std::fenv_t environment = {};
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr error = {};
  /// The pool's mutex guards these two.
  int joined = 0;
  int working = 0;

  /// Shares shrink as the end nears: long stretches of memory first, an even finish last.
  void work() {
    try {
      for (std::int64_t first = next; first < count && !failed;) {
        const std::int64_t last =
            first + std::max<std::int64_t>(1, (count - first) / (4 * threads));
        if (next.compare_exchange_weak(first, last)) {
          for (; first < last && !failed; ++first) {
            Interruption::poll_rarely();
            task(first);
          }
        }
      }
    } catch (...) {
      if (!failed.exchange(true)) {
        error = std::current_exception();
      }
    }
  }
};

thread_local const Batch* served_batch = nullptr;

/// A worker in a long task learns this way that the caller was interrupted.
void stop_if_failed() {
  if (served_batch->failed) {
    throw std::runtime_error("another task has failed");
  }
}

class Pool {
 public:
  /// The caller works too, so a batch ends even if every worker is busy with another.
  void run(Batch& batch) {
    std::unique_lock lock(mutex_);
    grow(batch.threads - 1);
    open_.push_back(&batch);
    lock.unlock();
    // Each worker wakes two more, so the caller does not pay for them all.
    opened_.notify_one();
    batch.work();
    lock.lock();
    std::erase(open_, &batch);
    left_.wait(lock, [&] { return batch.working == 0; });
  }

 private:
  void grow(int workers) {
    try {
      for (; workers_ < workers; ++workers_) {
        std::thread([this] { serve(); }).detach();
      }
    } catch (const std::system_error&) {
      // At the system's limit, fewer threads give the same result.
      return;
    }
  }

  [[noreturn]] void serve() {
    const Interruption interruption(stop_if_failed);
    std::unique_lock lock(mutex_);
    while (true) {
      opened_.wait(lock, [this] { return !open_.empty(); });
      Batch& batch = *open_.front();
      ++batch.working;
      if (++batch.joined == batch.threads - 1) {
        open_.erase(open_.begin());
      }
      const bool more_wanted = !open_.empty();
      lock.unlock();
      if (more_wanted) {
        opened_.notify_one();
        opened_.notify_one();
      }
      std::fesetenv(&batch.environment);
      served_batch = &batch;
      batch.work();
      lock.lock();
      std::erase(open_, &batch);
      if (--batch.working == 0) {
        left_.notify_all();
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable opened_;
  std::condition_variable left_;
  std::vector<Batch*> open_;
  int workers_ = 0;
};

// A pool is never destroyed, so that calls during exit still work. A forked child has none of the
// workers and may have a locked mutex, so it abandons the pool and starts another.
std::atomic<Pool*> current_pool = nullptr;
[[maybe_unused]] const int kForkHandler =
    pthread_atfork(nullptr, nullptr, [] { current_pool = nullptr; });

Pool& pool() {
  if (current_pool == nullptr) {
    auto* fresh = new Pool;
    Pool* none = nullptr;
    if (!current_pool.compare_exchange_strong(none, fresh)) {
      delete fresh;
    }
  }
  return *current_pool;
}

}  // namespace

int thread_count(std::int64_t samples, int cap) {
  const std::int64_t useful = std::min<std::int64_t>(samples / kSamplesPerThread, kMaxThreads);
  if (useful <= 1) {
    return 1;
  }
  return std::clamp(cap > 0 ? cap : usable_cores(), 1, static_cast<int>(useful));
}

void run_on_pool(std::int64_t count, int threads, const std::function<void(std::int64_t)>& task) {
  Batch batch{task, count, static_cast<int>(std::min<std::int64_t>(threads, count))};
  std::fegetenv(&batch.environment);
  pool().run(batch);
  if (batch.error) {
    std::rethrow_exception(batch.error);
  }
}

}  // namespace hopsize::detail
