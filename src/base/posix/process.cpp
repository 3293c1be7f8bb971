#include "base/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

namespace hopsize::detail {

bool standard_error_is_terminal() { return isatty(STDERR_FILENO) != 0; }

void clean_up_on_signals(void (*clean_up)()) {
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);

  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    struct sigaction current = {};
    sigaction(signal, nullptr, &current);
    // What nohup ignores stays ignored.
    if (current.sa_handler != SIG_IGN) {
      sigaddset(&signals, signal);
    }
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals, clean_up] {
    int signal = 0;
    sigwait(&signals, &signal);
    clean_up();
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    // A GPU driver's compiler may have put its own handler in place.
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }).detach();
}

std::vector<std::string> start_program(int count, char** arguments) {
  return {arguments + 1, arguments + count};
}

std::optional<std::filesystem::path> path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::optional<std::filesystem::path>(value) : std::nullopt;
}

}  // namespace hopsize::detail
