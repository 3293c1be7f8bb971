#include "gpu/drivers/vulkan/queue.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "gpu/drivers/vulkan/pipeline.hpp"

namespace hopsize::gpu::vulkan {
namespace {

VkBuffer buffer(Address address) { return static_cast<VkBuffer>(address.buffer); }

VkBufferCopy region(std::int64_t source, std::int64_t target, std::int64_t bytes) {
  return {static_cast<VkDeviceSize>(source), static_cast<VkDeviceSize>(target),
          static_cast<VkDeviceSize>(bytes)};
}

/// Orders everything before it, the host program's commands too, with everything after it.
void barrier(const Batch& batch, bool host_reads) {
  auto memory = typed<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
  memory.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT;
  memory.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT |
                         (host_reads ? VK_ACCESS_HOST_READ_BIT : 0);
  api().vkCmdPipelineBarrier(
      batch.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | (host_reads ? VK_PIPELINE_STAGE_HOST_BIT : 0), 0, 1,
      &memory, 0, nullptr, 0, nullptr);
}

class BatchQueue final : public PooledQueue {
 public:
  BatchQueue(PooledDriver& driver, Context& context) : PooledQueue(driver), context_(context) {}
  ~BatchQueue() override { close(); }

  // A long transfer goes in pieces, so that the device copies one while the host copies the next.
  void upload(Address target, std::span<const std::byte> source) override {
    for (std::int64_t done = 0; done < std::ssize(source);) {
      const auto [batch, start, bytes] = stage(std::ssize(source) - done);
      std::memcpy(batch.staging.mapped + start, &source[done], bytes);
      const VkBufferCopy piece = region(start, target.offset + done, bytes);
      api().vkCmdCopyBuffer(batch.commands, batch.staging.buffer, buffer(target), 1, &piece);
      done += bytes;
    }
  }

  void download(std::span<std::byte> target, Address source) override {
    Submitted previous;
    std::span<const std::byte> arriving;
    std::int64_t requested = 0;
    for (std::int64_t done = 0; done < std::ssize(target);) {
      Submitted next;
      std::span<const std::byte> following;
      if (requested < std::ssize(target)) {
        const auto [batch, start, bytes] = stage(std::ssize(target) - requested);
        const VkBufferCopy piece = region(source.offset + requested, start, bytes);
        api().vkCmdCopyBuffer(batch.commands, buffer(source), batch.staging.buffer, 1, &piece);
        following = {batch.staging.mapped + start, static_cast<std::size_t>(bytes)};
        next = send();
        requested += bytes;
      }
      if (previous) {
        context_.wait(*previous);
        std::memcpy(&target[done], arriving.data(), arriving.size());
        done += std::ssize(arriving);
      }
      previous = std::move(next);
      arriving = following;
    }
  }

  void copy(Address target, Address source, const Rows& rows) override {
    if (rows.bytes == 0 || rows.count == 0) {
      return;
    }
    std::vector<VkBufferCopy> regions(rows.count);
    for (std::int64_t row = 0; row < rows.count; ++row) {
      regions[row] = region(source.offset + row * rows.source_pitch,
                            target.offset + row * rows.target_pitch, rows.bytes);
    }
    api().vkCmdCopyBuffer(next_command().commands, buffer(source), buffer(target), regions.size(),
                          regions.data());
  }

  void zero(Address target, std::int64_t bytes) override {
    if (bytes > 0) {
      api().vkCmdFillBuffer(next_command().commands, buffer(target), target.offset, bytes, 0);
    }
  }

  void launch(const Program& program, std::int64_t groups, std::span<const Binding> bindings,
              std::span<const std::uint32_t> parameters) override {
    if (batch_ != nullptr && batch_->launches == Batch::kMaxLaunches) {
      submit();
    }
    Batch& batch = next_command();
    ++batch.launches;
    static_cast<const Pipeline&>(program).bind(batch, bindings, parameters);
    api().vkCmdDispatch(batch.commands, groups, 1, 1);
  }

  void submit() override {
    api().process.check();
    if (batch_ != nullptr) {
      send();
    }
  }

  void finish() override {
    // A fence also covers all that was submitted before its batch, which may be empty.
    recording();
    context_.wait(*send());
  }

 private:
  struct Detach {
    Context* context;
    void operator()(Batch* batch) const { context->detach(*batch); }
  };
  /// No other call reuses the batch while this holds it.
  using Submitted = std::unique_ptr<Batch, Detach>;

  struct Staged {
    Batch& batch;
    std::int64_t start;
    std::int64_t bytes;
  };

  Batch& recording() {
    api().process.check();
    if (batch_ == nullptr) {
      batch_ = &context_.begin();
    }
    return *batch_;
  }

  Batch& next_command() {
    barrier(recording(), false);
    return *batch_;
  }

  /// Starts a command, with staging memory for some of `bytes`.
  Staged stage(std::int64_t bytes) {
    if (batch_ != nullptr && batch_->staged_bytes == Batch::kStagingBytes) {
      submit();
    }
    Batch& batch = next_command();
    if (batch.staging.mapped == nullptr) {
      batch.staging = create_allocation(context_.host(), Batch::kStagingBytes, Placement::staging);
    }
    const Staged staged = {batch, batch.staged_bytes,
                           std::min(bytes, Batch::kStagingBytes - batch.staged_bytes)};
    // Aligned copies are faster.
    batch.staged_bytes += (staged.bytes + 255) / 256 * 256;
    return staged;
  }

  Submitted send() {
    Batch& batch = *std::exchange(batch_, nullptr);
    barrier(batch, true);
    context_.submit(batch);
    return {&batch, Detach{&context_}};
  }

  Context& context_;
  Batch* batch_ = nullptr;
};

}  // namespace

std::unique_ptr<Queue> open_queue(PooledDriver& driver, Context& context) {
  api().process.check();
  return std::make_unique<BatchQueue>(driver, context);
}

}  // namespace hopsize::gpu::vulkan
