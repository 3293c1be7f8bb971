#include "gpu/drivers/vulkan/pipeline.hpp"

#include <array>
#include <string>
#include <utility>

#include "gpu/print/print.hpp"

namespace hopsize::gpu::vulkan {

Pipeline::Pipeline(std::shared_ptr<Context> context) : context_(std::move(context)) {}

Pipeline::~Pipeline() {
  context_->retire([device = context_->device(), pipeline = pipeline_, layout = layout_,
                    set_layout = set_layout_] {
    api().vkDestroyPipeline(device, pipeline, nullptr);
    api().vkDestroyPipelineLayout(device, layout, nullptr);
    api().vkDestroyDescriptorSetLayout(device, set_layout, nullptr);
  });
}

void Pipeline::create(const ir::Kernel& kernel, std::span<const std::uint32_t> spirv) {
  create_layout(kernel);
  VkDevice device = context_->device();
  auto code = typed<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  code.codeSize = spirv.size_bytes();
  code.pCode = spirv.data();
  const std::string name = entry_point(kernel, Language::glsl);
  auto info = typed<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.pName = name.c_str();
  info.layout = layout_;
  check(api().vkCreateShaderModule(device, &code, nullptr, &info.stage.module), "load a kernel");
  const VkResult result =
      api().vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_);
  api().vkDestroyShaderModule(device, info.stage.module, nullptr);
  check(result, "compile a kernel");
}

void Pipeline::create_layout(const ir::Kernel& kernel) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (const ir::Array* array : kernel.bindings()) {
    bindings.push_back({static_cast<std::uint32_t>(bindings.size()),
                        VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT,
                        nullptr});
    element_bytes_.push_back(array->element == ir::Element::u16 ? 2 : 4);
  }
  auto set =
      typed<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
  set.bindingCount = bindings.size();
  set.pBindings = bindings.data();
  check(api().vkCreateDescriptorSetLayout(context_->device(), &set, nullptr, &set_layout_),
        "create a layout");

  const VkPushConstantRange parameters = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                          static_cast<std::uint32_t>(4 * kernel.parameters.size())};
  auto layout = typed<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  layout.setLayoutCount = 1;
  layout.pSetLayouts = &set_layout_;
  layout.pushConstantRangeCount = parameters.size > 0 ? 1 : 0;
  layout.pPushConstantRanges = &parameters;
  check(api().vkCreatePipelineLayout(context_->device(), &layout, nullptr, &layout_),
        "create a layout");
}

void Pipeline::bind(const Batch& batch, std::span<const Binding> bindings,
                    std::span<const std::uint32_t> parameters) const {
  const Api& vk = api();
  auto request = typed<VkDescriptorSetAllocateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO);
  request.descriptorPool = batch.descriptors;
  request.descriptorSetCount = 1;
  request.pSetLayouts = &set_layout_;
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vk.vkAllocateDescriptorSets(context_->device(), &request, &set), "allocate descriptors");

  std::array<VkDescriptorBufferInfo, kMaxBindings> ranges = {};
  std::array<VkWriteDescriptorSet, kMaxBindings> writes = {};
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const auto& [start, bytes] = bindings[i];
    const int element = element_bytes_.at(i);
    ranges.at(i) = {static_cast<VkBuffer>(start.buffer), static_cast<VkDeviceSize>(start.offset),
                    static_cast<VkDeviceSize>((bytes + element - 1) / element * element)};
    writes[i].sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    writes[i].dstSet = set;
    writes[i].dstBinding = i;
    writes[i].descriptorCount = 1;
    writes[i].descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    writes[i].pBufferInfo = &ranges[i];
  }
  vk.vkUpdateDescriptorSets(context_->device(), bindings.size(), writes.data(), 0, nullptr);
  vk.vkCmdBindPipeline(batch.commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
  vk.vkCmdBindDescriptorSets(batch.commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set, 0,
                             nullptr);
  if (!parameters.empty()) {
    vk.vkCmdPushConstants(batch.commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          parameters.size_bytes(), parameters.data());
  }
}

}  // namespace hopsize::gpu::vulkan
