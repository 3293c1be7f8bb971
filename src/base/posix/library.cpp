#include "base/library.hpp"

#include <dlfcn.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

namespace hopsize::detail {

void* open_library(const std::filesystem::path& file) {
  return dlopen(file.empty() ? nullptr : file.c_str(), RTLD_LAZY | RTLD_LOCAL);
}

std::string library_failure() { return dlerror(); }

void close_library(void* library) { dlclose(library); }

Symbol find_symbol(void* library, const char* name) { return {dlsym(library, name)}; }

std::filesystem::path file_of(Symbol symbol) {
  Dl_info found = {};
  return dladdr(symbol.address, &found) != 0 ? found.dli_fname : "";
}

std::vector<std::filesystem::path> loaded_libraries() {
  std::vector<std::filesystem::path> paths;
#ifdef __APPLE__
  for (std::uint32_t index = 0; const char* name = _dyld_get_image_name(index); ++index) {
    paths.emplace_back(name);
  }
#else
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        static_cast<decltype(paths)*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
#endif
  return paths;
}

std::filesystem::path program_file() {
  std::error_code ignored;
#ifdef __APPLE__
  return std::filesystem::canonical(_dyld_get_image_name(0), ignored);
#else
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
#endif
}

}  // namespace hopsize::detail
