#include "base/library.hpp"

#include <dlfcn.h>
#ifdef __linux__
#include <link.h>
#endif

namespace hopsize::detail {

void* open_library(const std::string& file) {
  return dlopen(file.empty() ? nullptr : file.c_str(), RTLD_LAZY | RTLD_LOCAL);
}

std::string library_failure() { return dlerror(); }

void close_library(void* library) { dlclose(library); }

Symbol find_symbol(void* library, const char* name) { return {dlsym(library, name)}; }

std::string file_of(Symbol symbol) {
  Dl_info found = {};
  return dladdr(symbol.address, &found) != 0 ? found.dli_fname : "";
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

std::string library_file(const std::string& stem, int major) {
#ifdef __APPLE__
  return "lib" + stem + "." + std::to_string(major) + ".dylib";
#else
  return "lib" + stem + ".so." + std::to_string(major);
#endif
}

}  // namespace hopsize::detail
