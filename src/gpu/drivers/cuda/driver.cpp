#include <array>

#include "base/message.hpp"
#include "gpu/drivers/backends.hpp"
#include "gpu/drivers/cuda/context.hpp"
#include "gpu/drivers/cuda/nvrtc.hpp"
#include "gpu/drivers/disk_cache.hpp"
#include "gpu/print/print.hpp"

namespace hopsize::gpu {
namespace cuda {
namespace {

int device_at(int index) {
  int device = 0;
  check(api().device_at(&device, index), "find a device");
  return device;
}

int architecture(int device) {
  return 10 * attribute(device, kCapabilityMajor) + attribute(device, kCapabilityMinor);
}

Nvrtc find_compiler(int device) {
  int version = 0;
  check(api().driver_version(&version), "tell its version");
  return Nvrtc(architecture(device), version / 1000);
}

Limits read_limits(int device) {
  return {.max_threads = attribute(device, kMaxThreadsPerBlock),
          .max_shared_bytes = attribute(device, kMaxSharedBytesOptIn),
          .max_groups = attribute(device, kMaxGridWidth),
          .max_binding_bytes = std::int64_t{4} << 30,
          .binding_alignment = 16,
          .wide_access = true,
          .narrow_stores = true,
          .prefetches = true,
          .nvidia_architecture = architecture(device),
          .bounds_registers = true,
          .honors_nans = true,
          .quick_launches = true,
          .multiprocessor = {.count = attribute(device, kMultiprocessors),
                             .shared_bytes = attribute(device, kSharedBytesOfMultiprocessor),
                             .bytes_kept_for_group = attribute(device, kReservedSharedBytes),
                             .threads = attribute(device, kThreadsOfMultiprocessor),
                             .registers = attribute(device, kRegistersOfMultiprocessor),
                             .groups = attribute(device, kBlocksOfMultiprocessor),
                             .shares_cache = true}};
}

class CudaDriver final : public Driver {
 public:
  CudaDriver(int index, int device)
      : Driver("cuda:" + std::to_string(index), read_limits(device)),
        compiler_(find_compiler(device)),
        context_(std::make_shared<Context>(device)) {}

  [[nodiscard]] bool buffers_are_addresses() const override { return true; }
  [[nodiscard]] void* stream_of_each_thread() const override {
    return reinterpret_cast<void*>(kStreamPerThread);
  }

  std::shared_ptr<const Program> compile(const ir::Kernel& kernel) override {
    api().process.check();
    const std::string source = print(kernel, Language::cuda, limits());
    const std::string key = compiler_.identity() + "\n" + source;
    const DiskCache cache;
    std::vector<std::byte> cubin = cache.find(key);
    if (cubin.empty()) {
      cubin = compiler_.compile(source);
      cache.store(key, cubin);
    }
    return std::make_shared<Kernel>(context_, kernel, cubin);
  }

  std::shared_ptr<void> allocate(std::int64_t bytes, std::span<const std::byte> contents) override {
    api().process.check();
    return context_->allocate(bytes, contents);
  }

  std::unique_ptr<Queue> open_queue(void* stream) override {
    return cuda::open_queue(context_, stream);
  }

 private:
  Nvrtc compiler_;
  std::shared_ptr<Context> context_;
};

std::string describe(int device) {
  std::array<char, 256> name = {};
  check(api().device_name(name.data(), name.size() - 1, device), "describe a device");
  return detail::message(name.data(), " (sm_", architecture(device), ")");
}

}  // namespace
}  // namespace cuda

std::vector<std::string> describe_cuda_devices() {
  cuda::api().process.check();
  int count = 0;
  cuda::check(cuda::api().device_count(&count), "count its devices");
  std::vector<std::string> descriptions(count);
  for (int index = 0; index < count; ++index) {
    descriptions[index] = cuda::describe(cuda::device_at(index));
  }
  return descriptions;
}

void require_cuda_compiler(int index) { cuda::find_compiler(cuda::device_at(index)); }

std::shared_ptr<Driver> open_cuda(int index) {
  return std::make_shared<cuda::CudaDriver>(index, cuda::device_at(index));
}

}  // namespace hopsize::gpu
