#pragma once

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <functional>

namespace hopsize::test {

#ifdef _WIN32
#define HOPSIZE_NEEDS_FORK() GTEST_SKIP() << "Windows has no fork"

inline bool holds_in_a_child(const std::function<bool()>& /*claim*/) { return false; }
#else
#define HOPSIZE_NEEDS_FORK() static_cast<void>(0)

inline bool holds_in_a_child(const std::function<bool()>& claim) {
  const pid_t child = fork();
  if (child == 0) {
    // A deadlock must fail the test, not hang it.
    alarm(60);
    try {
      _exit(claim() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}
#endif

}  // namespace hopsize::test
