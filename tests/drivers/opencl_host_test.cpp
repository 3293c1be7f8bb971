#include <gmock/gmock.h>

#include <utility>

#include "drivers/harness.hpp"
#include "drivers/host_test.hpp"
#include "drivers/kernels.hpp"
#include "gpu/drivers/opencl/api.hpp"
#include "hopsize/opencl.hpp"

namespace hopsize::gpu::test {
namespace {

using opencl::api;
using opencl::own;

class OpenClHost : public testing::Test {
 protected:
  void SetUp() override {
    if (!driver_or_skip("opencl")) {
      return;
    }
    cl_platform_id platform = nullptr;
    ASSERT_EQ(api().clGetPlatformIDs(1, &platform, nullptr), CL_SUCCESS);
    ASSERT_EQ(api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), CL_SUCCESS);
    context_ = own(api().clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr),
                   api().clReleaseContext);
  }

  [[nodiscard]] cl_context context() const { return context_.get(); }
  [[nodiscard]] Owned<cl_command_queue> create_queue(cl_command_queue_properties flags) const {
    return own(api().clCreateCommandQueue(context(), device_, flags, nullptr),
               api().clReleaseCommandQueue);
  }

 private:
  cl_device_id device_ = nullptr;
  Owned<cl_context> context_;
};

TEST_F(OpenClHost, RunsInOrderWithTheHostsCommandsOnItsBuffers) {
  const auto queue = create_queue(0);
  HostFloats got = {};
  const auto buffer =
      own(api().clCreateBuffer(context(), CL_MEM_READ_WRITE, sizeof got, nullptr, nullptr),
          api().clReleaseMemObject);
  const Device device = opencl_device(queue.get());
  api().clEnqueueWriteBuffer(queue.get(), buffer.get(), CL_FALSE, 0, sizeof got, kHostPowers.data(),
                             0, nullptr, nullptr);
  convert_in_host_buffer(device, buffer.get());
  api().clEnqueueReadBuffer(queue.get(), buffer.get(), CL_TRUE, 0, sizeof got, got.data(), 0,
                            nullptr, nullptr);
  expect_host_decibels(got);
}

TEST_F(OpenClHost, RefusesANullQueueAndOneThatRunsOutOfOrder) {
  EXPECT_THROW(opencl_device(nullptr), std::invalid_argument);
  EXPECT_THROW(opencl_device(create_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).get()),
               std::invalid_argument);
}

TEST_F(OpenClHost, AKernelWithMoreThreadsThanTheDriverAllowsItIsRefused) {
  const std::shared_ptr<Driver> driver = driver_or_skip("opencl");
  if (driver->limits().nvidia_architecture > 0) {
    GTEST_SKIP() << "NVIDIA's answer is not heeded";
  }
  auto& query = const_cast<opencl::Api&>(api()).clGetKernelWorkGroupInfo;
  const auto real = std::exchange(query, [](cl_kernel, cl_device_id, cl_kernel_work_group_info name,
                                            std::size_t, void* value, std::size_t*) {
    *static_cast<std::size_t*>(value) = 24;
    return name == CL_KERNEL_WORK_GROUP_SIZE ? CL_SUCCESS : CL_INVALID_VALUE;
  });
  EXPECT_THAT([&] { driver->compile(add_kernel()); },
              testing::Throws<GroupTooLarge>(testing::Field(&GroupTooLarge::allowed, 24)));
  query = real;
}

}  // namespace
}  // namespace hopsize::gpu::test
