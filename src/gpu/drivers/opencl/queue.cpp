#include "gpu/drivers/opencl/queue.hpp"

#include <algorithm>
#include <array>

namespace hopsize::gpu::opencl {
namespace {

cl_mem memory(Address address) { return static_cast<cl_mem>(address.buffer); }

class InOrderQueue final : public PooledQueue {
 public:
  InOrderQueue(PooledDriver& driver, cl_command_queue queue) : PooledQueue(driver), queue_(queue) {}
  ~InOrderQueue() override { close(); }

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
  cl_command_queue queue_;
};

}  // namespace

std::unique_ptr<Queue> open_queue(PooledDriver& driver, cl_command_queue queue) {
  return std::make_unique<InOrderQueue>(driver, queue);
}

}  // namespace hopsize::gpu::opencl
