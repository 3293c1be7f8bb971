#include "gpu/drivers/vulkan/context.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/message.hpp"
#include "gpu/drivers/vulkan/hardware.hpp"

namespace hopsize::gpu::vulkan {
namespace {

/// A caller that runs further ahead of the device waits, which bounds the staging memory.
constexpr std::size_t kMaxRunningBatches = 16;

constexpr std::uint64_t kForever = std::numeric_limits<std::uint64_t>::max();

}  // namespace

Context::Context(const VulkanHost& host, bool owns_device)
    : host_(host),
      owns_device_(owns_device),
      max_allocation_bytes_(max_allocation_bytes(host.physical_device)) {}

Context::~Context() {
  const Api& vk = api();
  if (!vk.process.may_release()) {
    return;
  }
  for (const Batch* batch : running_) {
    vk.vkWaitForFences(device(), 1, &batch->fence, VK_TRUE, kForever);
  }
  for (const Batch& batch : batches_) {
    vk.vkDestroyCommandPool(device(), batch.pool, nullptr);
    vk.vkDestroyDescriptorPool(device(), batch.descriptors, nullptr);
    vk.vkDestroyFence(device(), batch.fence, nullptr);
    destroy(device(), batch.staging);
  }
  for (const Retired& retired : retired_) {
    retired.destroy();
  }
  if (owns_device_) {
    vk.vkDestroyDevice(device(), nullptr);
  }
}

std::shared_ptr<void> Context::allocate(std::int64_t bytes) {
  if (bytes > max_allocation_bytes_) {
    throw DeviceError(detail::message("Vulkan could not allocate ", bytes,
                                      " bytes: the device's limit is ", max_allocation_bytes_));
  }
  const Allocation allocation = create_allocation(host_, bytes, Placement::device);
  return {allocation.buffer, [self = shared_from_this(), allocation](void* /*buffer*/) {
            self->retire([device = self->device(), allocation] { destroy(device, allocation); });
          }};
}

void Context::retire(std::function<void()> destroy) {
  if (api().process.may_release()) {
    const std::scoped_lock lock(mutex_);
    retired_.push_back({last_serial_, std::move(destroy)});
    collect();
  }
}

Batch& Context::begin() {
  const Api& vk = api();
  vk.process.check();
  const std::scoped_lock lock(mutex_);
  if (running_.size() >= kMaxRunningBatches) {
    wait(*running_.front());
  }
  collect();
  const auto idle = std::ranges::find(batches_, 0U, &Batch::serial);
  Batch& batch = idle != batches_.end() ? *idle : batches_.emplace_back();
  create_objects(batch);
  check(vk.vkResetFences(device(), 1, &batch.fence), "reset a fence");
  check(vk.vkResetCommandPool(device(), batch.pool, 0), "reset its commands");
  check(vk.vkResetDescriptorPool(device(), batch.descriptors, 0), "reset its descriptors");
  auto info = typed<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  info.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
  check(vk.vkBeginCommandBuffer(batch.commands, &info), "record commands");
  batch.staged_bytes = 0;
  batch.launches = 0;
  batch.serial = ++last_serial_;
  return batch;
}

void Context::submit(Batch& batch) {
  auto info = typed<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  info.commandBufferCount = 1;
  info.pCommandBuffers = &batch.commands;
  VkResult result = api().vkEndCommandBuffer(batch.commands);
  if (result == VK_SUCCESS) {
    const std::scoped_lock lock(host_.queue_mutex != nullptr ? *host_.queue_mutex : queue_mutex_);
    result = api().vkQueueSubmit(host_.queue, 1, &info, batch.fence);
  }
  if (result != VK_SUCCESS) {
    const std::scoped_lock lock(mutex_);
    batch.serial = 0;
    check(result, "submit its work");
  }
}

void Context::wait(const Batch& batch) const {
  check(api().vkWaitForFences(device(), 1, &batch.fence, VK_TRUE, kForever), "finish its work");
}

void Context::detach(Batch& batch) {
  const std::scoped_lock lock(mutex_);
  running_.push_back(&batch);
  if (!retired_.empty()) {
    collect();
  }
}

// Makes only what is missing, so that a failure half way leaves a batch that can be completed.
void Context::create_objects(Batch& batch) const {
  const Api& vk = api();
  if (batch.pool == VK_NULL_HANDLE) {
    auto info = typed<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    info.flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT;
    info.queueFamilyIndex = host_.queue_family;
    check(vk.vkCreateCommandPool(device(), &info, nullptr, &batch.pool), "create a command pool");
  }
  if (batch.commands == VK_NULL_HANDLE) {
    auto info = typed<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    info.commandPool = batch.pool;
    info.commandBufferCount = 1;
    check(vk.vkAllocateCommandBuffers(device(), &info, &batch.commands), "create a command buffer");
  }
  if (batch.descriptors == VK_NULL_HANDLE) {
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                       Batch::kMaxLaunches * kMaxBindings};
    auto info = typed<VkDescriptorPoolCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO);
    info.maxSets = Batch::kMaxLaunches;
    info.poolSizeCount = 1;
    info.pPoolSizes = &size;
    check(vk.vkCreateDescriptorPool(device(), &info, nullptr, &batch.descriptors),
          "create a descriptor pool");
  }
  if (batch.fence == VK_NULL_HANDLE) {
    const auto info = typed<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO);
    check(vk.vkCreateFence(device(), &info, nullptr, &batch.fence), "create a fence");
  }
}

void Context::collect() {
  while (!running_.empty() &&
         api().vkGetFenceStatus(device(), running_.front()->fence) == VK_SUCCESS) {
    running_.front()->serial = 0;
    running_.pop_front();
  }
  const auto may_use_oldest = [&](const Batch& batch) {
    return batch.serial != 0 && batch.serial <= retired_.front().last_serial;
  };
  while (!retired_.empty() && std::ranges::none_of(batches_, may_use_oldest)) {
    retired_.front().destroy();
    retired_.pop_front();
  }
}

}  // namespace hopsize::gpu::vulkan
