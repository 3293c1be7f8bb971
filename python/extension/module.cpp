// hopsize._core: the plans, run on arrays that the package has described by address.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "calls.hpp"
#include "hopsize/version.h"

namespace {

std::vector<std::string> usable_devices() {
  std::vector<std::string> names;
  for (const hopsize::DeviceInfo& device : hopsize::devices()) {
    if (device.usable) {
      names.push_back(device.name);
    }
  }
  return names;
}

}  // namespace

NB_MODULE(_core, module) {
  namespace nb = nanobind;
  namespace hs = hopsize::python;
  using Released = nb::call_guard<nb::gil_scoped_release>;

  // Cached plans may outlive the interpreter's last collection.
  nb::set_leak_warnings(false);
  module.attr("version") = HOPSIZE_VERSION;
  nb::class_<hopsize::Device>(module, "Device").def(nb::init<std::string_view>());
  module.def("devices", &usable_devices, Released());
  hs::bind_calls(module);
  hs::bind_host_memory(module);
  hs::bind_options(module);
  hs::bind_plans(module);
  hs::bind_streams(module);
  hs::bind_xla(module);
#ifdef HOPSIZE_WITH_AUDIO
  hs::bind_audio(module);
#endif
}
