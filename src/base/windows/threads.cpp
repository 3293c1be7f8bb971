#include "base/threads.hpp"

#include <windows.h>

#include <bit>
#include <new>
#include <thread>

namespace hopsize::detail {

int usable_cores() {
  DWORD_PTR ours = 0;
  DWORD_PTR all = 0;
  // A mask tells of one group of 64 cores, so it counts only where it has been narrowed.
  GetProcessAffinityMask(GetCurrentProcess(), &ours, &all);
  return ours != 0 && ours != all ? std::popcount(ours)
                                  : static_cast<int>(std::thread::hardware_concurrency());
}

void call_after_fork(void (* /*handler*/)()) {}

LibraryPin::LibraryPin() {
  HMODULE self = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                     reinterpret_cast<LPCWSTR>(&usable_cores), &self);
  library_ = self;
}

LibraryPin::~LibraryPin() { FreeLibrary(static_cast<HMODULE>(library_)); }

ThreadKey::ThreadKey(void (*release)(void*)) : key_(FlsAlloc(release)) {
  if (key_ == FLS_OUT_OF_INDEXES) {
    throw std::bad_alloc();
  }
}

ThreadKey::~ThreadKey() { FlsFree(static_cast<DWORD>(key_)); }

void* ThreadKey::get() const { return FlsGetValue(static_cast<DWORD>(key_)); }

void ThreadKey::set(void* value) const { FlsSetValue(static_cast<DWORD>(key_), value); }

}  // namespace hopsize::detail
