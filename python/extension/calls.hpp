#pragma once

// How a call runs without the interpreter.

#include <nanobind/nanobind.h>

#include <cstdint>
#include <functional>
#include <optional>

#include "base/interruption.hpp"
#include "hopsize/hopsize.hpp"

namespace hopsize::python {

namespace nb = nanobind;

/// Releases the interpreter's lock, and lets Ctrl-C raise an exception out of the engine.
class Unlocked {
 public:
  Unlocked();

 private:
  std::optional<detail::Interruption> interruption_;
  std::optional<nb::gil_scoped_release> released_;
};

/// For a binding that runs without the lock.
using WithoutLock = nb::call_guard<Unlocked>;

/// The arguments are converted before the lock is released.
template <class... Parts>
auto run_unlocked(Parts&&... parts) {
  const Unlocked unlocked;
  return std::invoke(std::forward<Parts>(parts)...);
}

// Each adds its part to the module.
void bind_calls(nb::module_& module);
void bind_host_memory(nb::module_& module);
void bind_options(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_streams(nb::module_& module);
void bind_xla(nb::module_& module);
void bind_audio(nb::module_& module);

}  // namespace hopsize::python
