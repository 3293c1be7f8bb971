// An NVRTC that knows ARCHITECTURES, and compiles anything to one byte.

#include <algorithm>
#include <array>
#include <cstddef>

namespace {

constexpr std::array kArchitectures = {ARCHITECTURES};

}  // namespace

#define SUCCEEDS(name) \
  int name() { return 0; }

extern "C" {

int nvrtcGetNumSupportedArchs(int* count) {
  *count = kArchitectures.size();
  return 0;
}

int nvrtcGetSupportedArchs(int* architectures) {
  std::ranges::copy(kArchitectures, architectures);
  return 0;
}

int nvrtcGetCUBINSize(void* /*program*/, std::size_t* size) {
  *size = 1;
  return 0;
}

SUCCEEDS(nvrtcVersion)
SUCCEEDS(nvrtcGetErrorString)
SUCCEEDS(nvrtcCreateProgram)
SUCCEEDS(nvrtcDestroyProgram)
SUCCEEDS(nvrtcCompileProgram)
SUCCEEDS(nvrtcGetProgramLogSize)
SUCCEEDS(nvrtcGetProgramLog)
SUCCEEDS(nvrtcGetCUBIN)
}
