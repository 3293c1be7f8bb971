#include "base/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <thread>

namespace hopsize::detail {

namespace fs = std::filesystem;

int fork_count() {
  static std::atomic<int> forks = 0;
  [[maybe_unused]] static const int kCounting = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks.load(std::memory_order_relaxed);
}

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

std::vector<fs::path> folders_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream list(value != nullptr ? value : "");
  std::vector<fs::path> folders;
  for (std::string folder; std::getline(list, folder, ':');) {
    if (folder.starts_with('/')) {
      folders.emplace_back(folder);
    }
  }
  return folders;
}

fs::path user_path(const char* variable, UserFolder folder, const char* name) {
  if (const char* chosen = std::getenv(variable)) {
    return chosen;
  }
  const bool is_cache = folder == UserFolder::cache;
  const char* base = std::getenv(is_cache ? "XDG_CACHE_HOME" : "XDG_CONFIG_HOME");
  if (base != nullptr && base[0] == '/') {
    return fs::path(base) / name;
  }
  const char* home = std::getenv("HOME");
  return home != nullptr && home[0] == '/'
             ? fs::path(home) / (is_cache ? ".cache" : ".config") / name
             : fs::path();
}

}  // namespace hopsize::detail
