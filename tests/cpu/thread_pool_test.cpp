#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

#include "base/parallel.hpp"
#include "support/child.hpp"
#include "support/latch.hpp"

namespace hopsize::detail {
namespace {

bool runs_each_task_once(int count, int threads) {
  std::vector<std::atomic<int>> runs(count);
  parallel_for(count, threads, [&](std::int64_t index) { ++runs[index]; });
  return std::ranges::all_of(runs, [](const auto& times) { return times == 1; });
}

/// Ends only if this many threads really work at once.
template <class Task>
void on_each_of(int threads, const Task& task) {
  test::Latch all_started(threads);
  parallel_for(threads, threads, [&](std::int64_t /*index*/) {
    all_started.arrive_and_wait();
    task();
  });
}

TEST(ThreadPool, RunsEachTaskOnce) {
  for (const int count : {0, 1, 2, 17, 5000}) {
    for (const int threads : {1, 2, 7}) {
      EXPECT_TRUE(runs_each_task_once(count, threads)) << count << " tasks on " << threads;
    }
  }
}

TEST(ThreadPool, KeepsToTheCapOnceItHasMoreWorkers) {
  on_each_of(9, [] {});
  std::mutex mutex;
  std::set<std::thread::id> seen;
  parallel_for(200, 3, [&](std::int64_t /*index*/) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    const std::scoped_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
  });
  EXPECT_LE(seen.size(), 3);
}

TEST(ThreadPool, SmallJobsStayOnTheCallersThread) {
  // 30 ms of Whisper frames on 64 cores.
  const int threads = thread_count(3 * 400, 64);
  EXPECT_EQ(threads, 1);
  const std::thread::id caller = std::this_thread::get_id();
  parallel_for(3, threads, [&](std::int64_t) { EXPECT_EQ(std::this_thread::get_id(), caller); });
  EXPECT_EQ(thread_count(std::int64_t{1} << 40, 64), 64);
  EXPECT_EQ(thread_count(std::int64_t{1} << 40, 1 << 30), kMaxThreads);
}

TEST(ThreadPool, PassesOnAnExceptionAndStillWorks) {
  EXPECT_THROW(on_each_of(4, [] { throw std::length_error("in a task"); }), std::length_error);
  EXPECT_TRUE(runs_each_task_once(100, 4));
}

TEST(ThreadPool, ServesConcurrentCallers) {
  std::vector<std::thread> callers(4);
  for (std::thread& caller : callers) {
    caller = std::thread([] {
      for (int round = 0; round < 200; ++round) {
        EXPECT_TRUE(runs_each_task_once(50, 3));
      }
    });
  }
  std::ranges::for_each(callers, &std::thread::join);
}

TEST(ThreadPool, WorkersRoundAsTheCallerDoes) {
  for (const int mode : {FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    on_each_of(3, [mode] { EXPECT_EQ(std::fegetround(), mode); });
  }
}

TEST(ThreadPool, AChildOfABusyProcessHasThreadsOfItsOwn) {
  HOPSIZE_NEEDS_FORK();
  std::atomic<bool> stop = false;
  std::thread busy([&] {
    while (!stop) {
      runs_each_task_once(8, 4);
    }
  });
  for (int round = 0; round < 10; ++round) {
    on_each_of(2, [] {});
    EXPECT_TRUE(test::holds_in_a_child([] {
      on_each_of(3, [] {});
      return runs_each_task_once(100, 3);
    }));
  }
  stop = true;
  busy.join();
}

}  // namespace
}  // namespace hopsize::detail
