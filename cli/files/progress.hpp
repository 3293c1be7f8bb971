#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string_view>

namespace hopsize::cli {

/// Standard error, shared by the workers: messages, and on a terminal a bar under them.
class Progress {
 public:
  Progress(std::int64_t files, std::int64_t bytes);
  ~Progress();

  void advance(std::int64_t files, std::int64_t bytes);
  void say(std::string_view message);
  /// To standard output, which may be the same terminal.
  void print(std::string_view text);

 private:
  using Clock = std::chrono::steady_clock;

  void draw();
  void erase();

  std::mutex mutex_;
  bool is_terminal_;
  bool is_drawn_ = false;
  std::int64_t files_;
  std::int64_t bytes_;
  std::int64_t files_done_ = 0;
  std::int64_t bytes_done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_;
};

}  // namespace hopsize::cli
