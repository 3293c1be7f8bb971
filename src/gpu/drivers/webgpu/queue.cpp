#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>

#include "gpu/drivers/webgpu/context.hpp"

namespace hopsize::gpu::webgpu {
namespace {

/// The most that one transfer stages at a time.
constexpr std::int64_t kPieceBytes = 16 << 20;
/// Each launch has a slot in a uniform buffer, at the coarsest alignment that a device may ask for.
constexpr std::size_t kSlotWords = 64;
constexpr std::size_t kSlotsInBuffer = 64;

WGPUBuffer buffer(Address address) { return static_cast<WGPUBuffer>(address.buffer); }

class EncoderQueue final : public PooledQueue {
 public:
  EncoderQueue(PooledDriver& driver, Context& context) : PooledQueue(driver), context_(context) {}
  ~EncoderQueue() override { close(); }

  void upload(Address target, std::span<const std::byte> source) override {
    // A write takes effect before the commands of the next submission.
    submit();
    const std::int64_t words = std::ssize(source) / 4 * 4;
    for (std::int64_t done = 0; done < words; done += kPieceBytes) {
      if (done > 0) {
        finish();
      }
      write({target.buffer, target.offset + done}, &source[done],
            std::min(kPieceBytes, words - done));
    }
    if (words < std::ssize(source)) {
      std::array<std::byte, 4> last = {};
      std::ranges::copy(source.subspan(words), last.begin());
      write({target.buffer, target.offset + words}, last.data(), last.size());
    }
    // An empty submission still starts the writes.
    encoder();
  }

  void download(std::span<std::byte> target, Address source) override {
    for (std::int64_t done = 0; done < std::ssize(target); done += kPieceBytes) {
      const std::int64_t bytes = std::min(kPieceBytes, std::ssize(target) - done);
      std::vector block = {context_.readback.take(
          bytes, kPieceBytes, [&](std::int64_t size) { return context_.allocate(size, true); })};
      const Address staging = {block[0].memory.get()};
      copy_bytes(staging, {source.buffer, source.offset + done}, buffer_bytes(bytes));
      submit();
      read(target.subspan(done, bytes), buffer(staging));
      context_.readback.give_back(block);
    }
  }

  void copy(Address target, Address source, const Rows& rows) override {
    if (rows.bytes == 0 || rows.count == 0) {
      return;
    }
    if (target.buffer == source.buffer) {
      // WebGPU copies only between two buffers.
      const Address between = scratch(rows.bytes * rows.count);
      copy(between, source, {rows.bytes, rows.count, rows.source_pitch, rows.bytes});
      return copy(target, between, {rows.bytes, rows.count, rows.bytes, rows.target_pitch});
    }
    for (std::int64_t row = 0; row < rows.count; ++row) {
      copy_bytes({target.buffer, target.offset + row * rows.target_pitch},
                 {source.buffer, source.offset + row * rows.source_pitch}, rows.bytes);
    }
  }

  void zero(Address target, std::int64_t bytes) override {
    if (bytes > 0) {
      wgpu_.wgpuCommandEncoderClearBuffer(encoder(), buffer(target), target.offset, bytes);
      check("clear memory");
    }
  }

  void launch(const Program& program, std::int64_t groups, std::span<const Binding> bindings,
              std::span<const std::uint32_t> parameters) override {
    wgpu_.process.check();
    const auto& pipeline = static_cast<const Pipeline&>(program);
    const Owned<WGPUBindGroup> group = bind(pipeline, bindings, parameters);
    const auto pass = own(wgpu_.wgpuCommandEncoderBeginComputePass(encoder(), nullptr),
                          wgpu_.wgpuComputePassEncoderRelease);
    wgpu_.wgpuComputePassEncoderSetPipeline(pass.get(), pipeline.pipeline.get());
    wgpu_.wgpuComputePassEncoderSetBindGroup(pass.get(), 0, group.get(), 0, nullptr);
    wgpu_.wgpuComputePassEncoderDispatchWorkgroups(pass.get(), groups, 1, 1);
    wgpu_.wgpuComputePassEncoderEnd(pass.get());
    check("launch a kernel");
  }

  void submit() override {
    wgpu_.process.check();
    if (!encoder_) {
      return;
    }
    const auto commands =
        own(wgpu_.wgpuCommandEncoderFinish(std::exchange(encoder_, {}).get(), nullptr),
            wgpu_.wgpuCommandBufferRelease);
    // Submitting commands that failed would abort.
    check("record its work");
    if (!slots_.empty()) {
      write(uniforms_, slots_.data(), 4 * slots_.size());
      slots_.clear();
    }
    WGPUCommandBuffer handle = commands.get();
    wgpu_.wgpuQueueSubmit(context_.queue.get(), 1, &handle);
    check("submit its work");
  }

  void finish() override {
    submit();
    wgpu_.wgpuDevicePoll(context_.device.get(), 1, nullptr);
    check("finish its work");
  }

 private:
  WGPUCommandEncoder encoder() {
    wgpu_.process.check();
    if (!encoder_) {
      encoder_ = own(wgpu_.wgpuDeviceCreateCommandEncoder(context_.device.get(), nullptr),
                     wgpu_.wgpuCommandEncoderRelease);
      check("record its work");
    }
    return encoder_.get();
  }

  void write(Address target, const void* source, std::size_t bytes) {
    wgpu_.wgpuQueueWriteBuffer(context_.queue.get(), buffer(target), target.offset, source, bytes);
    check("upload");
  }

  void read(std::span<std::byte> target, WGPUBuffer staging) {
    const std::int64_t bytes = buffer_bytes(std::ssize(target));
    // Another thread's poll may be the one that calls back.
    std::atomic<int> status = 0;
    WGPUBufferMapCallbackInfo done = {};
    done.mode = WGPUCallbackMode_AllowSpontaneous;
    done.userdata1 = &status;
    done.callback = [](WGPUMapAsyncStatus result, WGPUStringView /*message*/, void* flag,
                       void* /*unused*/) { *static_cast<std::atomic<int>*>(flag) = result; };
    wgpu_.wgpuBufferMapAsync(staging, WGPUMapMode_Read, 0, bytes, done);
    while (status == 0) {
      wgpu_.wgpuDevicePoll(context_.device.get(), 1, nullptr);
    }
    check("download");
    if (status != WGPUMapAsyncStatus_Success) {
      throw DeviceError("WebGPU could not download: the buffer did not map");
    }
    std::memcpy(target.data(), wgpu_.wgpuBufferGetConstMappedRange(staging, 0, bytes),
                target.size());
    wgpu_.wgpuBufferUnmap(staging);
  }

  void copy_bytes(Address target, Address source, std::int64_t bytes) {
    wgpu_.wgpuCommandEncoderCopyBufferToBuffer(encoder(), buffer(source), source.offset,
                                               buffer(target), target.offset, bytes);
    check("copy");
  }

  /// The parameters' slot, which is written when the commands are submitted.
  Binding slot_for(std::span<const std::uint32_t> parameters) {
    if (slots_.size() == kSlotsInBuffer * kSlotWords) {
      submit();
    }
    if (uniforms_.buffer == nullptr) {
      uniforms_ = scratch(4 * kSlotsInBuffer * kSlotWords);
    }
    const std::int64_t start = std::ssize(slots_);
    slots_.resize(start + kSlotWords);
    std::ranges::copy(parameters, slots_.begin() + start);
    return {{uniforms_.buffer, 4 * start}, 4 * kSlotWords};
  }

  Owned<WGPUBindGroup> bind(const Pipeline& pipeline, std::span<const Binding> bindings,
                            std::span<const std::uint32_t> parameters) {
    const auto is_written = [&](const void* memory) {
      for (std::size_t i = 0; i < bindings.size(); ++i) {
        if (!pipeline.read_only.at(i) && bindings[i].start.buffer == memory) {
          return true;
        }
      }
      return false;
    };
    std::vector<WGPUBindGroupEntry> entries;
    const auto add = [&](const Binding& binding) {
      WGPUBindGroupEntry& entry = entries.emplace_back();
      entry.binding = entries.size() - 1;
      entry.buffer = buffer(binding.start);
      entry.offset = binding.start.offset;
      entry.size = buffer_bytes(binding.bytes);
    };
    for (Binding binding : bindings) {
      // A launch cannot bind one buffer both read-only and writable, even in separate ranges.
      if (pipeline.read_only.at(entries.size()) && is_written(binding.start.buffer)) {
        const Address original = std::exchange(binding.start, scratch(binding.bytes));
        copy_bytes(binding.start, original, buffer_bytes(binding.bytes));
      }
      add(binding);
    }
    if (!parameters.empty()) {
      add(slot_for(parameters));
    }
    WGPUBindGroupDescriptor descriptor = {};
    descriptor.layout = pipeline.layout.get();
    descriptor.entryCount = entries.size();
    descriptor.entries = entries.data();
    auto group = own(wgpu_.wgpuDeviceCreateBindGroup(context_.device.get(), &descriptor),
                     wgpu_.wgpuBindGroupRelease);
    check("bind a kernel's arrays");
    return group;
  }

  const Api& wgpu_ = api();
  Context& context_;
  Owned<WGPUCommandEncoder> encoder_;
  Address uniforms_;
  std::vector<std::uint32_t> slots_;
};

}  // namespace

std::shared_ptr<void> Context::allocate(std::int64_t bytes, bool mappable) const {
  WGPUBufferDescriptor descriptor = {};
  descriptor.size = bytes;
  descriptor.usage =
      WGPUBufferUsage_CopyDst |
      (mappable ? WGPUBufferUsage_MapRead
                : WGPUBufferUsage_CopySrc | WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform);
  auto memory =
      own(api().wgpuDeviceCreateBuffer(device.get(), &descriptor), api().wgpuBufferRelease);
  check("allocate memory");
  return memory;
}

std::unique_ptr<Queue> open_queue(PooledDriver& driver, Context& context) {
  return std::make_unique<EncoderQueue>(driver, context);
}

}  // namespace hopsize::gpu::webgpu
