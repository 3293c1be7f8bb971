#include <algorithm>
#include <array>
#include <utility>

#include "gpu/drivers/opencl/context.hpp"

namespace hopsize::gpu::opencl {
namespace {

cl_mem memory(Address address) { return static_cast<cl_mem>(address.buffer); }

class InOrderQueue final : public Queue {
 public:
  explicit InOrderQueue(std::shared_ptr<Context> context)
      : context_(std::move(context)), queue_(context_->queue.get()) {}

  InOrderQueue(const InOrderQueue&) = delete;
  InOrderQueue& operator=(const InOrderQueue&) = delete;

  ~InOrderQueue() override {
    if (api_.process.may_release()) {
      api_.clFlush(queue_);
      context_->scratch.give_back(scratch_);
    }
  }

  Address scratch(std::int64_t bytes) override {
    api_.process.check();
    scratch_.push_back(
        context_->scratch.take(bytes, context_->limits.max_binding_bytes,
                               [&](std::int64_t size) { return context_->allocate(size); }));
    return {scratch_.back().memory.get()};
  }

  void upload(Address target, std::span<const std::byte> source) override {
    if (!source.empty()) {
      check(api().clEnqueueWriteBuffer(queue_, memory(target), CL_TRUE, target.offset,
                                       source.size(), source.data(), 0, nullptr, nullptr),
            "upload");
    }
  }

  void download(std::span<std::byte> target, Address source) override {
    if (!target.empty()) {
      check(api().clEnqueueReadBuffer(queue_, memory(source), CL_TRUE, source.offset, target.size(),
                                      target.data(), 0, nullptr, nullptr),
            "download");
    }
  }

  void copy(Address target, Address source, const Rows& rows) override {
    if (rows.bytes == 0 || rows.count == 0) {
      return;
    }
    // A block needs rows that do not overlap, and within one buffer it needs one pitch.
    std::int64_t row = 0;
    if (rows.count > 2 && std::min(rows.source_pitch, rows.target_pitch) >= rows.bytes &&
        target.buffer != source.buffer) {
      // Some drivers want the last row's whole pitch inside the buffer, so it goes alone.
      row = rows.count - 1;
      using Triple = std::array<std::size_t, 3>;
      const Triple from = {static_cast<std::size_t>(source.offset), 0, 0};
      const Triple to = {static_cast<std::size_t>(target.offset), 0, 0};
      const Triple size = {static_cast<std::size_t>(rows.bytes), static_cast<std::size_t>(row), 1};
      check(api().clEnqueueCopyBufferRect(queue_, memory(source), memory(target), from.data(),
                                          to.data(), size.data(), rows.source_pitch, 0,
                                          rows.target_pitch, 0, 0, nullptr, nullptr),
            "copy");
    }
    for (; row < rows.count; ++row) {
      check(api().clEnqueueCopyBuffer(
                queue_, memory(source), memory(target), source.offset + row * rows.source_pitch,
                target.offset + row * rows.target_pitch, rows.bytes, 0, nullptr, nullptr),
            "copy");
    }
  }

  void zero(Address target, std::int64_t bytes) override {
    const cl_uint word = 0;
    if (bytes > 0) {
      check(api().clEnqueueFillBuffer(queue_, memory(target), &word, sizeof word, target.offset,
                                      bytes, 0, nullptr, nullptr),
            "clear memory");
    }
  }

  void launch(const Program& program, std::int64_t groups, std::span<const Binding> bindings,
              std::span<const std::uint32_t> parameters) override {
    api_.process.check();
    if (groups == 0) {
      return;
    }
    const auto& kernel = static_cast<const Kernel&>(program);
    const std::scoped_lock lock(kernel.mutex);
    cl_uint count = 0;
    const auto pass = [&](const void* value, std::size_t bytes) {
      check(api_.clSetKernelArg(kernel.kernel.get(), count++, bytes, value), "pass an argument");
    };
    for (const Binding& binding : bindings) {
      pass(&binding.start.buffer, sizeof(cl_mem));
      pass(&binding.start.offset, sizeof(cl_ulong));
    }
    for (const std::uint32_t& parameter : parameters) {
      pass(&parameter, sizeof parameter);
    }
    const std::size_t threads = groups * kernel.threads;
    check(api_.clEnqueueNDRangeKernel(queue_, kernel.kernel.get(), 1, nullptr, &threads,
                                      &kernel.threads, 0, nullptr, nullptr),
          "launch a kernel");
  }

  void submit() override { check(api().clFlush(queue_), "submit its work"); }
  void finish() override { check(api().clFinish(queue_), "finish its work"); }

 private:
  const Api& api_ = api();
  std::shared_ptr<Context> context_;
  cl_command_queue queue_;
  std::vector<ScratchPool::Block> scratch_;
};

}  // namespace

std::shared_ptr<void> Context::allocate(std::int64_t bytes) const {
  // A kernel may load the whole word around a last 16-bit element.
  const std::int64_t size = std::max<std::int64_t>((bytes + 3) / 4 * 4, 4);
  // NVIDIA's driver accepts any size here, and fails at the first use.
  cl_ulong capacity = 0;
  check(
      api().clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof capacity, &capacity, nullptr),
      "describe a device");
  check(std::cmp_greater(size, capacity) ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS,
        "allocate memory");
  cl_int status = CL_SUCCESS;
  cl_mem buffer = api().clCreateBuffer(context.get(), CL_MEM_READ_WRITE, size, nullptr, &status);
  check(status, "allocate memory");
  return own(buffer, api().clReleaseMemObject);
}

std::unique_ptr<Queue> open_queue(std::shared_ptr<Context> context) {
  return std::make_unique<InOrderQueue>(std::move(context));
}

}  // namespace hopsize::gpu::opencl
