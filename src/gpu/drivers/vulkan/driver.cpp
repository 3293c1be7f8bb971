#include <cstring>
#include <utility>

#include "gpu/drivers/backends.hpp"
#include "gpu/drivers/disk_cache.hpp"
#include "gpu/drivers/vulkan/glsl_compiler.hpp"
#include "gpu/drivers/vulkan/hardware.hpp"
#include "gpu/drivers/vulkan/pipeline.hpp"
#include "gpu/drivers/vulkan/queue.hpp"
#include "gpu/print/print.hpp"

namespace hopsize::gpu {
namespace vulkan {
namespace {

/// The step from SPIR-V to machine code is cached by the driver.
std::vector<std::uint32_t> cached_spirv(const std::string& source) {
  const std::string key = glsl_compiler_identity() + "\n" + source;
  const DiskCache cache;
  if (const std::vector<std::byte> bytes = cache.find(key); !bytes.empty()) {
    std::vector<std::uint32_t> words(bytes.size() / 4);
    std::memcpy(words.data(), bytes.data(), 4 * words.size());
    return words;
  }
  std::vector<std::uint32_t> words = compile_glsl(source);
  cache.store(key, std::as_bytes(std::span(words)));
  return words;
}

class VulkanDriver final : public Driver {
 public:
  VulkanDriver(std::string name, const VulkanHost& host, bool owns_device)
      : name_(std::move(name)), context_(std::make_shared<Context>(host, owns_device)) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] const Limits& limits() const override { return context_->limits(); }

  std::shared_ptr<const Program> compile(const ir::Kernel& kernel) override {
    api().process.check();
    auto pipeline = std::make_shared<Pipeline>(context_);
    pipeline->create(kernel, cached_spirv(print(kernel, Language::glsl, limits())));
    return pipeline;
  }

  std::shared_ptr<void> allocate(std::int64_t bytes, std::span<const std::byte> contents) override {
    std::shared_ptr<void> memory = context_->allocate(bytes);
    const std::unique_ptr<Queue> queue = open_queue(nullptr);
    queue->upload({memory.get()}, contents);
    queue->submit();
    return memory;
  }

  std::unique_ptr<Queue> open_queue(void* /*stream*/) override {
    return vulkan::open_queue(context_, pool_);
  }

 private:
  std::string name_;
  std::shared_ptr<Context> context_;
  /// Not in the context, which its blocks keep alive.
  std::shared_ptr<ScratchPool> pool_ = std::make_shared<ScratchPool>();
};

}  // namespace
}  // namespace vulkan

std::vector<std::string> describe_vulkan_devices() {
  std::vector<std::string> descriptions;
  for (VkPhysicalDevice device : vulkan::find_devices()) {
    descriptions.push_back(vulkan::describe(device));
  }
  return descriptions;
}

std::shared_ptr<Driver> open_vulkan(int index) {
  return std::make_shared<vulkan::VulkanDriver>(
      "vulkan:" + std::to_string(index), vulkan::create_device(vulkan::find_devices().at(index)),
      true);
}

std::shared_ptr<Driver> adopt_vulkan(const VulkanHost& host) {
  vulkan::api().process.check();
  vulkan::require_usable(host);
  return std::make_shared<vulkan::VulkanDriver>("vulkan:host", host, false);
}

}  // namespace hopsize::gpu
