#pragma once

// What std::thread leaves to the operating system.

#include <cstdint>

namespace hopsize::detail {

/// The cores that this process may run on.
int usable_cores();

/// Has `handler` called in each forked child.
void call_after_fork(void (*handler)());

/// While one exists, the library that holds this code stays loaded, since threads may still run it.
class LibraryPin {
 public:
  LibraryPin();
  LibraryPin(const LibraryPin&) = delete;
  LibraryPin& operator=(const LibraryPin&) = delete;
  ~LibraryPin();

 private:
  void* library_ = nullptr;
};

/// A pointer for each thread, whose `release` is called when that thread ends. A thread_local with
/// a destructor would keep the library loaded until then; this can be withdrawn.
class ThreadKey {
 public:
  explicit ThreadKey(void (*release)(void*));
  ThreadKey(const ThreadKey&) = delete;
  ThreadKey& operator=(const ThreadKey&) = delete;
  /// May or may not release what the threads still hold.
  ~ThreadKey();

  [[nodiscard]] void* get() const;
  void set(void* value) const;

 private:
  LibraryPin pin_;
  std::uintptr_t key_ = 0;
};

}  // namespace hopsize::detail
