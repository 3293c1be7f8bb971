#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "gpu/drivers/driver.hpp"
#include "gpu/drivers/vulkan/context.hpp"

namespace hopsize::gpu::vulkan {

class Pipeline final : public Program {
 public:
  explicit Pipeline(std::shared_ptr<Context> context);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() override;

  /// Apart from the constructor, so that the destructor cleans up after a failure.
  void create(const ir::Kernel& kernel, std::span<const std::uint32_t> spirv);
  /// Records all that a dispatch needs.
  void bind(const Batch& batch, std::span<const Binding> bindings,
            std::span<const std::uint32_t> parameters) const;

 private:
  void create_layout(const ir::Kernel& kernel);

  std::shared_ptr<Context> context_;
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  /// For each binding.
  std::vector<int> element_bytes_;
};

}  // namespace hopsize::gpu::vulkan
