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

class VulkanDriver final : public PooledDriver {
 public:
  VulkanDriver(std::string name, const VulkanHost& host, bool owns_device)
      : PooledDriver(std::move(name), read_limits(host), api().process),
        context_(std::make_shared<Context>(host, owns_device)) {}

  std::shared_ptr<const Program> compile(const ir::Kernel& kernel) override {
    api().process.check();
    auto pipeline = std::make_shared<Pipeline>(context_);
    pipeline->create(kernel, cached_spirv(print(kernel, Language::glsl, limits())));
    return pipeline;
  }

  std::unique_ptr<Queue> open_queue(void* /*stream*/) override {
    return vulkan::open_queue(*this, *context_);
  }

 private:
  std::shared_ptr<void> create_buffer(std::int64_t bytes) override {
    return context_->allocate(bytes);
  }

  std::shared_ptr<Context> context_;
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
