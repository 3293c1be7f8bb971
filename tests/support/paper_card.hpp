#pragma once

// A card that exists only as its limits. It runs nothing, and keeps the kernels made for it.

#include <memory>
#include <vector>

#include "gpu/drivers/driver.hpp"

namespace hopsize::test {

class PaperCard final : public gpu::Driver {
 public:
  /// With the limits that CUDA reports for NVIDIA's architecture.
  explicit PaperCard(int architecture) : Driver("cuda:0", limits_of(architecture)) {}

  std::vector<gpu::ir::Kernel> kernels;

  std::shared_ptr<const gpu::Program> compile(const gpu::ir::Kernel& kernel) override {
    kernels.push_back(kernel);
    return std::make_shared<gpu::Program>();
  }
  std::shared_ptr<void> allocate(std::int64_t /*bytes*/,
                                 std::span<const std::byte> /*contents*/) override {
    return std::make_shared<int>();
  }
  std::unique_ptr<gpu::Queue> open_queue(void* /*stream*/) override {
    return std::make_unique<IdleQueue>();
  }

 private:
  struct IdleQueue final : gpu::Queue {
    gpu::Address scratch(std::int64_t /*bytes*/) override { return {this}; }
    void upload(gpu::Address /*target*/, std::span<const std::byte> /*source*/) override {}
    void download(std::span<std::byte> /*target*/, gpu::Address /*source*/) override {}
    void copy(gpu::Address /*target*/, gpu::Address /*source*/,
              const gpu::Rows& /*rows*/) override {}
    void zero(gpu::Address /*target*/, std::int64_t /*bytes*/) override {}
    void launch(const gpu::Program& /*program*/, std::int64_t /*groups*/,
                std::span<const gpu::Binding> /*bindings*/,
                std::span<const std::uint32_t> /*parameters*/) override {}
    void submit() override {}
    void finish() override {}
  };

  static gpu::Limits limits_of(int architecture) {
    const gpu::Multiprocessor unit = gpu::nvidia_multiprocessor(architecture, 64);
    return {.max_threads = 1024,
            .max_shared_bytes = unit.shared_bytes - unit.bytes_kept_for_group,
            .max_binding_bytes = std::int64_t{4} << 30,
            .binding_alignment = 16,
            .wide_access = true,
            .narrow_stores = true,
            .prefetches = true,
            .nvidia_architecture = architecture,
            .bounds_registers = true,
            .honors_nans = true,
            .quick_launches = true,
            .multiprocessor = unit};
  }
};

}  // namespace hopsize::test
