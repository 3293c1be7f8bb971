#include "gpu/drivers/cuda/nvrtc.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>

#include "base/file.hpp"
#include "base/library.hpp"
#include "base/message.hpp"
#include "base/process.hpp"
#include "base/python_packages.hpp"
#include "base/system.hpp"
#include "hopsize/device.hpp"

namespace hopsize::gpu {
namespace {

namespace fs = std::filesystem;
using detail::message;

constexpr int kOldestMajor = 12;
constexpr int kOldestArchitectureOfCuda13 = 75;
constexpr const char* kNoContraction = "--fmad=false";

constexpr bool kOnWindows = detail::kSystem == detail::System::windows;

std::string file_name(int major) {
  return kOnWindows ? message("nvrtc64_", major, "0_0.dll") : message("libnvrtc.so.", major);
}

void add_pip_files(std::vector<fs::path>& files, const std::vector<fs::path>& packages, int major) {
  for (const fs::path& folder : packages) {
    files.push_back(folder / message("nvidia/cu", major) / (kOnWindows ? "bin/x86_64" : "lib") /
                    file_name(major));
    files.push_back(folder / "nvidia/cuda_nvrtc" / (kOnWindows ? "bin" : "lib") / file_name(major));
  }
}

/// Where one may be, in falling order of preference.
std::vector<fs::path> candidates(int newest) {
  std::vector<fs::path> files;
  for (int major = newest; major >= kOldestMajor; --major) {
    const std::string file = file_name(major);
    std::ranges::copy_if(
        detail::loaded_libraries(), std::back_inserter(files),
        [&](const fs::path& path) { return detail::text_of(path.filename()).starts_with(file); });
    add_pip_files(files, detail::packages_in_use(), major);
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
      for (const fs::path& toolkit : detail::folders_in(variable)) {
        files.push_back(toolkit / (kOnWindows ? "bin" : "lib64") / file);
      }
    }
    // A toolkit, or conda, puts its DLLs on PATH.
    for (const fs::path& folder :
         kOnWindows ? detail::folders_in("PATH") : std::vector<fs::path>{"/usr/local/cuda/lib64"}) {
      files.push_back(folder / file);
    }
    files.emplace_back(file);
  }
  const std::vector<fs::path> packages = detail::packages_of_pip();
  for (int major = newest; major >= kOldestMajor; --major) {
    add_pip_files(files, packages, major);
  }
  return files;
}

struct Installed {
  fs::path path;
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
    detail::open_library(folder / (kOnWindows
                                       ? message("nvrtc-builtins64_", major, minor, ".dll")
                                       : message("libnvrtc-builtins.so.", major, ".", minor)));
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
      unsuited = message(" (", detail::text_of(path), " knows sm_", architectures.front(),
                         " to sm_", architectures.back(), ")");
    }
  }
  const char* package = unsuited.empty() ? "'hopsize[cuda]'"
                        : newest == 12   ? "--upgrade nvidia-cuda-nvrtc-cu12"
                                         : "--upgrade 'nvidia-cuda-nvrtc==13.*'";
  throw DeviceError(message("no NVRTC (", file_name(newest), ") that compiles for sm_",
                            architecture, " was found", unsuited, ": run `pip install ", package,
                            "`, or install a recent CUDA toolkit ", newest));
}

std::string Nvrtc::identity() const {
  std::error_code ignored;
  return message(detail::text_of(fs::canonical(path_, ignored)), " ", fs::file_size(path_, ignored),
                 " ", detail::status_of(path_).modified_ns, " sm_", architecture_, " ",
                 kNoContraction);
}

std::vector<std::byte> Nvrtc::compile(const std::string& source) const {
  const Compiler nvrtc = {detail::Library<DeviceError>({path_}, "NVRTC does not load")};
  nvrtc.load_builtins(path_.parent_path());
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
    throw DeviceError(message(detail::text_of(path_), " could not compile a kernel for sm_",
                              architecture_, ": ", nvrtc.error_string(status), "\n", log.data()));
  }
  nvrtc.check(nvrtc.cubin_size(program, &size));
  std::vector<std::byte> cubin(size);
  nvrtc.check(nvrtc.cubin(program, reinterpret_cast<char*>(cubin.data())));
  return cubin;
}

}  // namespace hopsize::gpu
