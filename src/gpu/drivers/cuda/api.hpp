#pragma once

// The part of CUDA's driver API that we call, so that building needs no toolkit.

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/library.hpp"
#include "base/system.hpp"
#include "gpu/drivers/process_guard.hpp"
#include "hopsize/device.hpp"

namespace hopsize::gpu::cuda {

using Status = int;
using Pointer = unsigned long long;
/// A context, stream, event, pool, module or function.
using Handle = void*;

inline constexpr Status kSuccess = 0;
inline constexpr Status kInvalidValue = 1;
inline constexpr Status kNotInitialized = 3;

// CUdevice_attribute.
inline constexpr int kMaxThreadsPerBlock = 1;
inline constexpr int kMaxGridWidth = 5;
inline constexpr int kMultiprocessors = 16;
inline constexpr int kThreadsOfMultiprocessor = 39;
inline constexpr int kCapabilityMajor = 75;
inline constexpr int kCapabilityMinor = 76;
inline constexpr int kSharedBytesOfMultiprocessor = 81;
inline constexpr int kRegistersOfMultiprocessor = 82;
inline constexpr int kBlocksOfMultiprocessor = 106;
inline constexpr int kReservedSharedBytes = 111;
inline constexpr int kMaxSharedBytesOptIn = 97;
inline constexpr int kUsesHostPageTables = 100;
inline constexpr int kMemoryPoolsSupported = 115;

inline constexpr int kFunctionMaxThreads = 0;
inline constexpr int kFunctionMaxDynamicSharedBytes = 8;
inline constexpr int kPointerMemoryType = 2;
inline constexpr int kPoolReleaseThreshold = 4;
inline constexpr int kCaptureModeRelaxed = 2;
inline constexpr int kMemoryTypeDevice = 2;
inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr std::uintptr_t kStreamPerThread = 2;
inline constexpr unsigned kEventWithoutTiming = 2;

/// CUmemPoolProps, for plain device memory.
struct PoolProperties {
  int allocation_type = 1;
  int handle_types = 0;
  int location_type = 1;
  int device = 0;
  void* security_attributes = nullptr;
  std::array<unsigned char, 64> reserved = {};
};

/// CUDA_MEMCPY2D.
struct Copy2D {
  struct Side {
    std::size_t x_bytes = 0;
    std::size_t y = 0;
    int memory_type = kMemoryTypeDevice;
    const void* host = nullptr;
    Pointer device = 0;
    Handle array = nullptr;
    std::size_t pitch = 0;
  };
  Side source;
  Side target;
  std::size_t width_bytes = 0;
  std::size_t height = 0;
};

struct Api {
  template <class... Arguments>
  using Call = Status (*)(Arguments...);

  detail::Library<DeviceError> library{
      {detail::for_system("libcuda.so.1", "libcuda.dylib", "nvcuda.dll")},
      "NVIDIA's driver is not installed"};
  ProcessGuard process{"CUDA"};

  Call<unsigned> init = library["cuInit"];
  Call<int*> driver_version = library["cuDriverGetVersion"];
  Call<Status, const char**> error_string = library["cuGetErrorString"];
  Call<int*> device_count = library["cuDeviceGetCount"];
  Call<int*, int> device_at = library["cuDeviceGet"];
  Call<char*, int, int> device_name = library["cuDeviceGetName"];
  Call<int*, int, int> device_attribute = library["cuDeviceGetAttribute"];
  Call<Handle*, int> retain_primary_context = library["cuDevicePrimaryCtxRetain"];
  Call<Handle*> current_context = library["cuCtxGetCurrent"];
  Call<Handle> set_current_context = library["cuCtxSetCurrent"];

  Call<Handle*, unsigned> create_stream = library["cuStreamCreate"];
  Call<Handle> destroy_stream = library["cuStreamDestroy_v2"];
  Call<Handle> wait_for_stream = library["cuStreamSynchronize"];
  Call<Handle, int*> capture_status = library["cuStreamIsCapturing"];
  Call<int*> exchange_capture_mode = library["cuThreadExchangeStreamCaptureMode"];
  Call<Handle*, unsigned> create_event = library["cuEventCreate"];
  Call<Handle> destroy_event = library["cuEventDestroy_v2"];
  Call<Handle, Handle> record_event = library["cuEventRecord"];
  Call<Handle> wait_for_event = library["cuEventSynchronize"];

  Call<void**, std::size_t> allocate_pinned = library["cuMemAllocHost_v2"];
  Call<void*> free_pinned = library["cuMemFreeHost"];
  Call<Pointer*, std::size_t> allocate = library["cuMemAlloc_v2"];
  Call<Pointer> free = library["cuMemFree_v2"];
  Call<Handle*, const PoolProperties*> create_pool = library["cuMemPoolCreate"];
  Call<Handle> destroy_pool = library["cuMemPoolDestroy"];
  Call<Handle, int, void*> set_pool_attribute = library["cuMemPoolSetAttribute"];
  Call<Pointer*, std::size_t, Handle, Handle> allocate_async = library["cuMemAllocFromPoolAsync"];
  Call<Pointer, Handle> free_async = library["cuMemFreeAsync"];
  Call<unsigned, int*, void**, Pointer> pointer_attributes = library["cuPointerGetAttributes"];

  Call<Pointer, const void*, std::size_t, Handle> upload = library["cuMemcpyHtoDAsync_v2"];
  Call<void*, Pointer, std::size_t, Handle> download = library["cuMemcpyDtoHAsync_v2"];
  Call<Pointer, Pointer, std::size_t, Handle> copy = library["cuMemcpyDtoDAsync_v2"];
  Call<const Copy2D*, Handle> copy_rows = library["cuMemcpy2DAsync_v2"];
  Call<Pointer, unsigned, std::size_t, Handle> fill_words = library["cuMemsetD32Async"];

  Call<Handle*, const void*> load_module = library["cuModuleLoadData"];
  Call<Handle> unload_module = library["cuModuleUnload"];
  Call<Handle*, Handle, const char*> find_function = library["cuModuleGetFunction"];
  Call<int*, int, Handle> function_attribute = library["cuFuncGetAttribute"];
  Call<Handle, int, int> set_function_attribute = library["cuFuncSetAttribute"];
  /// The grid's three sizes, the block's, dynamic shared bytes, stream, arguments, extras.
  Call<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**,
       void**>
      launch = library["cuLaunchKernel"];
};

/// Loads and starts the driver at the first call.
const Api& api();

/// Throws "CUDA could not `action`: ...".
void check(Status status, const char* action);

}  // namespace hopsize::gpu::cuda
