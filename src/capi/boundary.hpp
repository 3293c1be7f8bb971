#pragma once

// What every C function does on its way in and out. Nothing here allocates unless a call fails.

#include <exception>

#include "hopsize/hopsize.h"
#include "hopsize/hopsize.hpp"

namespace hopsize::capi {

/// Keeps the message of the exception that is being handled, for hopsize_last_error.
hopsize_status report_exception() noexcept;

template <class Body>
hopsize_status guarded(const Body& body) noexcept {
  try {
    body();
    return HOPSIZE_OK;
  } catch (...) {
    return report_exception();
  }
}

[[noreturn]] void refuse_null(const char* name);

template <class T>
T* not_null(T* pointer, const char* name) {
  if (pointer == nullptr) {
    refuse_null(name);
  }
  return pointer;
}

/// Sets `handle` to a new one that holds what `make` returns, or to null.
template <class Handle, class Make>
hopsize_status create(Handle** handle, const Make& make) noexcept {
  return guarded([&] {
    *not_null(handle, "the place for the new handle") = nullptr;
    *handle = new Handle(make());  // NOLINT(bugprone-unhandled-exception-at-new): guarded.
  });
}

View view_of(const hopsize_array* array, const char* name);
Device device_of(const hopsize_device* device);
RunOptions run_options(const hopsize_run_options* how);

}  // namespace hopsize::capi

/// These two name the argument in their refusal.
#define HOPSIZE_NOT_NULL(pointer) ::hopsize::capi::not_null(pointer, #pointer)
#define HOPSIZE_VIEW(array) ::hopsize::capi::view_of(array, #array)
