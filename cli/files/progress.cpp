#include "files/progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <string>

#include "base/process.hpp"

namespace hopsize::cli {

using namespace std::chrono_literals;

Progress::Progress(std::int64_t files, std::int64_t bytes)
    : is_terminal_(detail::standard_error_is_terminal() && bytes > 0),
      files_(files),
      bytes_(bytes),
      // One short file is done before a bar could be read.
      next_draw_(start_ + (files > 1 ? 0ms : 500ms)) {}

Progress::~Progress() { erase(); }

void Progress::advance(std::int64_t files, std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  files_done_ += files;
  bytes_done_ += bytes;
  if (is_terminal_ && Clock::now() >= next_draw_) {
    draw();
  }
}

void Progress::say(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  erase();
  std::cerr << fmt::format("hopsize: {}\n", message);
}

void Progress::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  erase();
  std::cout << text << std::flush;
}

void Progress::draw() {
  constexpr int kWidth = 24;
  const double share =
      std::min(static_cast<double>(bytes_done_) / static_cast<double>(bytes_), 1.0);
  std::string line = fmt::format("\r[{:<{}}] {:3.0f}%  {}/{} files",
                                 std::string(static_cast<int>(share * kWidth), '#'), kWidth,
                                 100 * share, files_done_, files_);
  const std::chrono::duration<double> spent = Clock::now() - start_;
  if (spent > 1s && share > 0) {
    const auto left = static_cast<std::int64_t>(spent.count() * (1 - share) / share);
    line += fmt::format("  {}:{:02} left", left / 60, left % 60);
  }
  std::cerr << line + "\033[K";
  is_drawn_ = true;
  next_draw_ = Clock::now() + 100ms;
}

void Progress::erase() {
  if (is_drawn_) {
    std::cerr << "\r\033[K";
    is_drawn_ = false;
  }
}

}  // namespace hopsize::cli
