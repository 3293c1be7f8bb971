#include "io/shared_libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

namespace hopsize::io {

SharedLibraries::SharedLibraries(std::initializer_list<Name> names) {
  for (const auto& [stem, major] : names) {
#ifdef __APPLE__
    const std::string file = fmt::format("lib{}.{}.dylib", stem, major);
#else
    const std::string file = fmt::format("lib{}.so.{}", stem, major);
#endif
    if (handles_.emplace_back(dlopen(file.c_str(), RTLD_LAZY)) == nullptr) {
      throw std::runtime_error(fmt::format("lib{} must be installed: {}", stem, dlerror()));
    }
  }
}

void* SharedLibraries::find(const char* function) const {
  for (void* handle : handles_) {
    if (void* address = dlsym(handle, function)) {
      return address;
    }
  }
  throw std::runtime_error(fmt::format("the audio libraries lack {}", function));
}

}  // namespace hopsize::io
