#include "gpu/drivers/library.hpp"

#include <dlfcn.h>
#ifdef __linux__
#include <link.h>
#endif

#include "hopsize/device.hpp"
#include "plan/message.hpp"

namespace hopsize::gpu {

Library::Library(const std::vector<std::string>& files, const char* remedy) {
  std::string failure;
  for (const std::string& file : files) {
    handle_ = dlopen(file.empty() ? nullptr : file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) {
      file_ = file.empty() ? "the program's own driver" : file;
      return;
    }
    failure = dlerror();  // NOLINT(concurrency-mt-unsafe): its state is per thread.
  }
  throw DeviceError(detail::message(remedy, " (", failure, ")"));
}

Library::Symbol Library::operator[](const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) {
    throw DeviceError(detail::message(file_, " has no ", name, ": its version is not supported"));
  }
  return {address};
}

std::vector<std::filesystem::path> loaded_libraries() {
  std::vector<std::filesystem::path> paths;
#ifdef __linux__
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        static_cast<decltype(paths)*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
#endif
  return paths;
}

}  // namespace hopsize::gpu
