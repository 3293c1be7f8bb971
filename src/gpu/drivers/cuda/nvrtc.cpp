#include "gpu/drivers/cuda/nvrtc.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "gpu/drivers/library.hpp"
#include "hopsize/device.hpp"
#include "plan/message.hpp"

namespace hopsize::gpu {
namespace {

namespace fs = std::filesystem;
using detail::message;

constexpr int kOldestMajor = 12;
constexpr int kOldestArchitectureOfCuda13 = 75;
constexpr const char* kNoContraction = "--fmad=false";

/// Empty if there is none.
fs::path find_library(int major) {
  const std::string file = message("libnvrtc.so.", major);
  for (const fs::path& library : loaded_libraries()) {
    if (library.filename().string().starts_with(file)) {
      return library;
    }
  }
  std::vector<fs::path> folders;
  for (const fs::path& packages : python_package_folders()) {
    folders.push_back(packages / message("nvidia/cu", major, "/lib"));
    folders.push_back(packages / "nvidia/cuda_nvrtc/lib");
  }
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* toolkit = std::getenv(variable); toolkit != nullptr && toolkit[0] == '/') {
      folders.push_back(fs::path(toolkit) / "lib64");
    }
  }
  folders.emplace_back("/usr/local/cuda/lib64");
  for (const fs::path& folder : folders) {
    if (std::error_code ignored; fs::exists(folder / file, ignored)) {
      return folder / file;
    }
  }
  // Only loading it tells where the system's own search ends.
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  Dl_info found = {};
  return handle != nullptr && dladdr(dlsym(handle, "nvrtcVersion"), &found) != 0 ? found.dli_fname
                                                                                 : "";
}

struct Compiler {
  using Program = void*;

  Library library;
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
    dlopen((folder / message("libnvrtc-builtins.so.", major, ".", minor)).c_str(), RTLD_LAZY);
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
  for (int major = newest; major >= kOldestMajor && path_.empty(); --major) {
    path_ = find_library(major);
  }
  if (path_.empty()) {
    throw DeviceError(message("NVRTC (libnvrtc.so.", newest,
                              ") was not found: install the CUDA toolkit, or run `pip install ",
                              newest == 12 ? "nvidia-cuda-nvrtc-cu12`" : "nvidia-cuda-nvrtc`"));
  }
}

std::string Nvrtc::identity() const {
  std::error_code ignored;
  return message(fs::canonical(path_, ignored).string(), " ", fs::file_size(path_, ignored), " ",
                 fs::last_write_time(path_, ignored).time_since_epoch().count(), " sm_",
                 architecture_, " ", kNoContraction);
}

std::vector<std::byte> Nvrtc::compile(const std::string& source) const {
  const Compiler nvrtc = {Library({path_}, "NVRTC does not load")};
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

std::vector<std::byte> compile_cuda(const std::string& source, int architecture) {
  return Nvrtc(architecture).compile(source);
}

}  // namespace hopsize::gpu
