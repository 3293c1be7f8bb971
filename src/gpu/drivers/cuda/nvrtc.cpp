#include "gpu/drivers/cuda/nvrtc.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>

#include "base/library.hpp"
#include "base/message.hpp"
#include "base/process.hpp"
#include "base/python_packages.hpp"
#include "hopsize/device.hpp"

namespace hopsize::gpu {
namespace {

namespace fs = std::filesystem;
using detail::message;

constexpr int kOldestMajor = 12;
constexpr int kOldestArchitectureOfCuda13 = 75;
constexpr const char* kNoContraction = "--fmad=false";

std::string file_name(int major) { return detail::library_file("nvrtc", major); }

void add_pip_files(std::vector<fs::path>& files, const std::vector<fs::path>& packages, int major) {
  for (const fs::path& folder : packages) {
    files.push_back(folder / message("nvidia/cu", major, "/lib") / file_name(major));
    files.push_back(folder / "nvidia/cuda_nvrtc/lib" / file_name(major));
  }
}

/// Where one may be, in falling order of preference.
std::vector<fs::path> candidates(int newest) {
  std::vector<fs::path> files;
  for (int major = newest; major >= kOldestMajor; --major) {
    const std::string file = file_name(major);
    std::ranges::copy_if(
        detail::loaded_libraries(), std::back_inserter(files),
        [&](const fs::path& path) { return path.filename().native().starts_with(file); });
    add_pip_files(files, detail::packages_in_use(), major);
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
      for (const fs::path& toolkit : detail::folders_in(variable)) {
        files.push_back(toolkit / "lib64" / file);
      }
    }
    files.emplace_back("/usr/local/cuda/lib64/" + file);
    files.emplace_back(file);
  }
  const std::vector<fs::path> packages = detail::packages_of_pip();
  for (int major = newest; major >= kOldestMajor; --major) {
    add_pip_files(files, packages, major);
  }
  return files;
}

struct Installed {
  std::string path;
  std::vector<int> architectures;
};

/// Empty if the file is absent or no NVRTC. It is unloaded again: a copy that stays would answer to
/// its name when another library asks for its own.
Installed inspect(const fs::path& file) {
  const std::unique_ptr<void, void (*)(void*)> library(detail::open_library(file),
                                                       detail::close_library);
  if (!library) {
    return {};
  }
  const detail::Symbol list = detail::find_symbol(library.get(), "nvrtcGetSupportedArchs");
  int (*list_architectures)(int*) = list;
  int (*count_architectures)(int*) =
      detail::find_symbol(library.get(), "nvrtcGetNumSupportedArchs");
  int count = 0;
  if (count_architectures == nullptr || list_architectures == nullptr ||
      count_architectures(&count) != 0) {
    return {};
  }
  Installed installed = {detail::file_of(list), std::vector<int>(count)};
  return list_architectures(installed.architectures.data()) == 0 ? installed : Installed{};
}

struct Compiler {
  using Program = void*;

  detail::Library<DeviceError> library;
  int (*version)(int*, int*) = library["nvrtcVersion"];
  const char* (*error_string)(int) = library["nvrtcGetErrorString"];
  int (*create)(Program*, const char*, const char*, int, const char* const*,
                const char* const*) = library["nvrtcCreateProgram"];
  int (*destroy)(Program*) = library["nvrtcDestroyProgram"];
  int (*compile)(Program, int, const char* const*) = library["nvrtcCompileProgram"];
  int (*log_size)(Program, std::size_t*) = library["nvrtcGetProgramLogSize"];
  int (*log)(Program, char*) = library["nvrtcGetProgramLog"];
  int (*cubin_size)(Program, std::size_t*) = library["nvrtcGetCUBINSize"];
  int (*cubin)(Program, char*) = library["nvrtcGetCUBIN"];

  void check(int status) const {
    if (status != 0) {
      throw DeviceError(message("NVRTC failed: ", error_string(status)));
    }
  }

  /// NVRTC opens its second library by name alone, which fails outside the system's folders.
  void load_builtins(const fs::path& folder) const {
    int major = 0;
    int minor = 0;
    check(version(&major, &minor));
    detail::open_library(folder / message("libnvrtc-builtins.so.", major, ".", minor));
  }
};

}  // namespace

Nvrtc::Nvrtc(int architecture, int driver_major) : architecture_(architecture) {
  const int newest = std::min(
      driver_major, architecture < kOldestArchitectureOfCuda13 ? kOldestMajor : kNewestMajor);
  if (newest < kOldestMajor) {
    throw DeviceError(message("NVIDIA's driver is for CUDA ", driver_major, ", and hopsize needs ",
                              kOldestMajor, " or newer"));
  }
  std::string unsuited;
  for (const fs::path& file : candidates(newest)) {
    const auto [path, architectures] = inspect(file);
    if (std::ranges::count(architectures, architecture) > 0) {
      path_ = path;
      return;
    }
    if (unsuited.empty() && !architectures.empty()) {
      unsuited = message(" (", path, " knows sm_", architectures.front(), " to sm_",
                         architectures.back(), ")");
    }
  }
  throw DeviceError(message(
      "no NVRTC (", file_name(newest), ") that compiles for sm_", architecture, " was found",
      unsuited, ": install a recent CUDA toolkit ", newest, ", or run `pip install --upgrade ",
      newest == 12 ? "nvidia-cuda-nvrtc-cu12`" : "'nvidia-cuda-nvrtc==13.*'`"));
}

std::string Nvrtc::identity() const {
  std::error_code ignored;
  return message(fs::canonical(path_, ignored).string(), " ", fs::file_size(path_, ignored), " ",
                 fs::last_write_time(path_, ignored).time_since_epoch().count(), " sm_",
                 architecture_, " ", kNoContraction);
}

std::vector<std::byte> Nvrtc::compile(const std::string& source) const {
  const Compiler nvrtc = {detail::Library<DeviceError>({path_}, "NVRTC does not load")};
  nvrtc.load_builtins(fs::path(path_).parent_path());
  Compiler::Program program = nullptr;
  nvrtc.check(nvrtc.create(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
  const std::unique_ptr<Compiler::Program, int (*)(Compiler::Program*)> owner(&program,
                                                                              nvrtc.destroy);
  const std::string target = message("--gpu-architecture=sm_", architecture_);
  const std::array options = {target.c_str(), kNoContraction};
  std::size_t size = 0;
  if (const int status = nvrtc.compile(program, options.size(), options.data()); status != 0) {
    nvrtc.check(nvrtc.log_size(program, &size));
    std::vector<char> log(size + 1);
    nvrtc.check(nvrtc.log(program, log.data()));
    throw DeviceError(message(path_, " could not compile a kernel for sm_", architecture_, ": ",
                              nvrtc.error_string(status), "\n", log.data()));
  }
  nvrtc.check(nvrtc.cubin_size(program, &size));
  std::vector<std::byte> cubin(size);
  nvrtc.check(nvrtc.cubin(program, reinterpret_cast<char*>(cubin.data())));
  return cubin;
}

}  // namespace hopsize::gpu
