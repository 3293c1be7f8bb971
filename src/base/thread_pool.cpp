#include <atomic>
#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <vector>

#include "base/made_once.hpp"
#include "base/shared_work.hpp"
#include "base/threads.hpp"

namespace hopsize::detail {
namespace {

thread_local const SharedWork* served_batch = nullptr;

/// A worker in a long task learns this way that the caller was interrupted.
void stop_if_failed() {
  if (served_batch->failed) {
    throw std::runtime_error("another task has failed");
  }
}

class Pool {
 public:
  ~Pool() {
    std::unique_lock lock(mutex_);
    is_closing_ = true;
    lock.unlock();
    opened_.notify_all();
    for (std::thread& worker : workers_) {
      worker.join();
    }
  }

  /// The caller works too, so a batch ends even if every worker is busy with another.
  void run(SharedWork& batch) {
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
      while (std::ssize(workers_) < workers) {
        workers_.emplace_back([this] { serve(); });
      }
    } catch (const std::system_error&) {
      // At the system's limit, fewer threads give the same result.
      return;
    }
  }

  void serve() {
    const Interruption interruption(stop_if_failed);
    std::unique_lock lock(mutex_);
    while (true) {
      opened_.wait(lock, [this] { return !open_.empty() || is_closing_; });
      if (is_closing_) {
        return;
      }
      SharedWork& batch = *open_.front();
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
      batch.callers_modes.apply();
      served_batch = &batch;
      batch.work();
      lock.lock();
      std::erase(open_, &batch);
      if (--batch.working == 0) {
        left_.notify_all();
      }
    }
  }

  LibraryPin pin_;
  std::mutex mutex_;
  std::condition_variable opened_;
  std::condition_variable left_;
  std::vector<SharedWork*> open_;
  std::vector<std::thread> workers_;
  bool is_closing_ = false;
};

// A pool is not destroyed at exit, so that calls still work then. A forked child has none of the
// workers and may have a locked mutex, so it abandons the pool and starts another.
std::atomic<Pool*> current_pool = nullptr;
[[maybe_unused]] const bool kForkHandler = (call_after_fork([] { current_pool = nullptr; }), true);

}  // namespace

void run_on_pool(SharedWork& work) { made_once(current_pool).run(work); }

void join_pool() { delete current_pool.exchange(nullptr); }

}  // namespace hopsize::detail
