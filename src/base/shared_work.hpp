#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>

#include "base/float_modes.hpp"
#include "base/interruption.hpp"

namespace hopsize::detail {

/// Tasks that any number of threads take from, the pool's or a host program's.
struct SharedWork {
  const std::function<void(std::int64_t)>& task;
  std::int64_t count;
  int threads;
  FloatModes callers_modes = {};
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr error = {};
  /// The pool's mutex guards these two.
  int joined = 0;
  int working = 0;

  /// Shares shrink as the end nears: long stretches of memory first, an even finish last.
  void work() noexcept {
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

/// With the caller's thread, and those of the library's own that are free.
void run_on_pool(SharedWork& work);

/// No other thread may be in the library.
void join_pool();

}  // namespace hopsize::detail
