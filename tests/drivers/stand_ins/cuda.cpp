// A driver for CUDA 12.8 with two cards, sm_980 and sm_970, which no real NVRTC knows. It allows
// each kernel 24 threads, and runs none.

#define SUCCEEDS(name) \
  int name() { return 0; }

namespace {

int answer(int* result, int value) {
  *result = value;
  return 0;
}

}  // namespace

extern "C" {

int cuDriverGetVersion(int* version) { return answer(version, 12080); }
int cuDeviceGetCount(int* count) { return answer(count, 2); }
int cuDeviceGet(int* device, int index) { return answer(device, index); }
int cuFuncGetAttribute(int* threads) { return answer(threads, 24); }

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  constexpr int kCapabilityMajor = 75;
  return answer(value, attribute == kCapabilityMajor ? 98 - device : 0);
}

SUCCEEDS(cuCtxGetCurrent)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuDeviceGetName)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventDestroy_v2)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize)
SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuGetErrorString)
SUCCEEDS(cuInit)
SUCCEEDS(cuLaunchKernel)
SUCCEEDS(cuMemAllocFromPoolAsync)
SUCCEEDS(cuMemAllocHost_v2)
SUCCEEDS(cuMemAlloc_v2)
SUCCEEDS(cuMemFreeAsync)
SUCCEEDS(cuMemFreeHost)
SUCCEEDS(cuMemFree_v2)
SUCCEEDS(cuMemPoolCreate)
SUCCEEDS(cuMemPoolDestroy)
SUCCEEDS(cuMemPoolSetAttribute)
SUCCEEDS(cuMemcpy2DAsync_v2)
SUCCEEDS(cuMemcpyDtoDAsync_v2)
SUCCEEDS(cuMemcpyDtoHAsync_v2)
SUCCEEDS(cuMemcpyHtoDAsync_v2)
SUCCEEDS(cuMemsetD32Async)
SUCCEEDS(cuModuleGetFunction)
SUCCEEDS(cuModuleLoadData)
SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuPointerGetAttributes)
SUCCEEDS(cuStreamCreate)
SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamIsCapturing)
SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuThreadExchangeStreamCaptureMode)
}
