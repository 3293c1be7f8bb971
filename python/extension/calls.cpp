#include "calls.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <algorithm>
#include <chrono>
#include <memory>

namespace hopsize::python {
namespace {

/// Python handles signals on this thread alone.
unsigned long main_thread = 0;

void check_signals() {
  using Clock = std::chrono::steady_clock;
  // Taking the lock can mean waiting for another thread's time slice.
  constexpr std::chrono::milliseconds kInterval(100);
  static Clock::time_point last;
  if (const Clock::time_point now = Clock::now(); now - last > kInterval) {
    last = now;
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) {
      throw nb::python_error();
    }
  }
}

using OpenBuffer = std::unique_ptr<Py_buffer, void (*)(Py_buffer*)>;

OpenBuffer open_buffer(nb::handle array, Py_buffer& buffer) {
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) {
    throw nb::python_error();
  }
  return {&buffer, PyBuffer_Release};
}

std::intptr_t address_of(nb::handle array) {
  Py_buffer buffer;
  return reinterpret_cast<std::intptr_t>(open_buffer(array, buffer)->buf);
}

using Location = std::optional<std::pair<std::intptr_t, nb::tuple>>;

/// A NumPy array's address and its strides in elements, or None if its elements are misaligned.
/// The array's own attributes take several times as long.
Location locate(nb::handle array) {
  Py_buffer buffer;
  const OpenBuffer open = open_buffer(array, buffer);
  const auto address = reinterpret_cast<std::intptr_t>(buffer.buf);
  bool aligned = address % std::min<Py_ssize_t>(buffer.itemsize, 8) == 0;
  nb::list strides;
  for (int axis = 0; axis < buffer.ndim; ++axis) {
    aligned = aligned && buffer.strides[axis] % buffer.itemsize == 0;
    strides.append(buffer.strides[axis] / buffer.itemsize);
  }
  return aligned ? Location({address, nb::tuple(strides)}) : std::nullopt;
}

}  // namespace

Unlocked::Unlocked() {
  if (PyThread_get_thread_ident() == main_thread) {
    interruption_.emplace(check_signals);
  }
  released_.emplace();
}

void bind_calls(nb::module_& module) {
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  module.def("address_of", &address_of);
  module.def("locate", &locate);
}

}  // namespace hopsize::python
