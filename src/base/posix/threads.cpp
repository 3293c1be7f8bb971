#include "base/threads.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>

#include <new>
#include <thread>

namespace hopsize::detail {

int usable_cores() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) {
    return CPU_COUNT(&cores);
  }
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

void call_after_fork(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

LibraryPin::LibraryPin() {
  if (Dl_info self = {}; dladdr(reinterpret_cast<void*>(&usable_cores), &self) != 0) {
    library_ = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }
}

LibraryPin::~LibraryPin() {
  if (library_ != nullptr) {
    dlclose(library_);
  }
}

ThreadKey::ThreadKey(void (*release)(void*)) {
  pthread_key_t key = 0;
  if (pthread_key_create(&key, release) != 0) {
    throw std::bad_alloc();
  }
  key_ = key;
}

ThreadKey::~ThreadKey() { pthread_key_delete(key_); }

void* ThreadKey::get() const { return pthread_getspecific(key_); }

void ThreadKey::set(void* value) const { pthread_setspecific(key_, value); }

}  // namespace hopsize::detail
