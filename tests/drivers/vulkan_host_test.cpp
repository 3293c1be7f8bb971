#include <cstring>

#include "drivers/harness.hpp"
#include "drivers/host_test.hpp"
#include "gpu/drivers/vulkan/hardware.hpp"
#include "gpu/drivers/vulkan/memory.hpp"
#include "hopsize/vulkan.hpp"

namespace hopsize::gpu::test {
namespace {

class VulkanHostDevice : public testing::Test {
 protected:
  void SetUp() override {
    if (driver_or_skip("vulkan")) {
      host_ = vulkan::create_device(vulkan::find_devices().front());
    }
  }

  // The validation layers report here whatever the library has not released.
  void TearDown() override {
    if (host_.device != nullptr) {
      vulkan::api().vkDestroyDevice(host_.device, nullptr);
    }
  }

  [[nodiscard]] VulkanHost host() const { return host_; }

 private:
  VulkanHost host_;
};

TEST_F(VulkanHostDevice, RunsOnTheHostsQueueAndBuffers) {
  HostFloats got = {};
  const vulkan::Allocation memory =
      create_allocation(host(), sizeof got, vulkan::Placement::staging);
  std::memcpy(memory.mapped, kHostPowers.data(), sizeof got);
  std::mutex mutex;
  VulkanHost plain = host();
  plain.storage_buffer_16bit_access = false;
  plain.queue_mutex = &mutex;
  const Device device = vulkan_device(plain);
  convert_in_host_buffer(device, memory.buffer);
  const PFN_vkQueueWaitIdle wait = vulkan::api().library["vkQueueWaitIdle"];
  ASSERT_EQ(wait(plain.queue), VK_SUCCESS);
  std::memcpy(got.data(), memory.mapped, sizeof got);
  expect_host_decibels(got);
  destroy(plain.device, memory);
}

TEST_F(VulkanHostDevice, RefusesNullHandlesAndAnUnknownFamily) {
  EXPECT_THROW(vulkan_device({}), std::invalid_argument);
  VulkanHost wrong = host();
  wrong.queue_family = 99;
  EXPECT_THAT([&] { vulkan_device(wrong); }, testing::ThrowsMessage<std::invalid_argument>(
                                                 testing::HasSubstr("queue_family is 99")));
}

}  // namespace
}  // namespace hopsize::gpu::test
