#pragma once

#include <condition_variable>
#include <mutex>

namespace hopsize::test {

/// GCC 12's std::latch can miss its wake-up on Windows.
class Latch {
 public:
  explicit Latch(int count) : count_(count) {}

  void count_down() {
    const std::scoped_lock lock(mutex_);
    --count_;
    changed_.notify_all();
  }
  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return count_ == 0; });
  }
  void arrive_and_wait() {
    count_down();
    wait();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int count_;
};

}  // namespace hopsize::test
