#include <array>
#include <limits>
#include <utility>

#include "gpu/drivers/cuda/context.hpp"

namespace hopsize::gpu::cuda {
namespace {

constexpr std::size_t kMaxParameters = 32;

Pointer pointer(Address address) {
  return reinterpret_cast<Pointer>(address.buffer) + static_cast<Pointer>(address.offset);
}

bool is_known(const void* memory) {
  // Unlike the call for one attribute, this does not fail, and alarm debuggers, on plain memory.
  int name = kPointerMemoryType;
  unsigned type = 0;
  void* value = &type;
  check(api().pointer_attributes(1, &name, &value, reinterpret_cast<Pointer>(memory)), "upload");
  return type != 0;
}

bool needs_pinning(std::span<const std::byte> memory) {
  return memory.size() >= Transfers::kLeastBytes && !is_known(memory.data());
}

class StreamQueue final : public Queue {
 public:
  StreamQueue(std::shared_ptr<Context> context, Handle stream)
      : context_(std::move(context)), stream_(stream) {
    // The default stream cannot be captured.
    if (stream != nullptr) {
      const Context::Scope scope = enter();
      int status = 0;
      check(api_.capture_status(stream, &status), "use the stream");
      capturing_ = status != 0;
    }
  }

  ~StreamQueue() override {
    if (!scratch_.empty() && api_.process.may_release()) {
      const Context::SetupScope scope(*context_);
      for (const Pointer start : scratch_) {
        api_.free_async(start, stream_);
      }
    }
  }

  void limit_threads(int threads) override {
    // To another thread, this handle would name another stream.
    threads_ = reinterpret_cast<std::uintptr_t>(stream_) == kStreamPerThread ? 1 : threads;
  }

  Address scratch(std::int64_t bytes) override {
    api_.process.check();
    if (context_->pool() == nullptr) {
      return plain_memory(bytes, {});
    }
    const Context::SetupScope scope(*context_);
    Pointer start = 0;
    check(api_.allocate_async(&start, (bytes / 16 + 1) * 16, context_->pool(), stream_),
          "allocate scratch memory");
    scratch_.push_back(start);
    return {reinterpret_cast<void*>(start)};  // NOLINT(performance-no-int-to-ptr)
  }

  std::optional<Address> ready_zeros(std::int64_t bytes) override {
    if (stream_ != nullptr || bytes > ZeroSupply::kMostBytes || context_->pool() == nullptr) {
      return {};
    }
    api_.process.check();
    return Address{plain_.emplace_back(context_->zeros().take(bytes)).get()};
  }

  void upload(Address target, std::span<const std::byte> source) override {
    const Context::Scope scope = enter();
    if (source.empty()) {
      return;
    }
    if (capturing_) {
      // A graph would read the host's memory at each replay, long after it has gone.
      return copy(target, plain_memory(std::ssize(source), source), {.bytes = std::ssize(source)});
    }
    if (needs_pinning(source)) {
      return context_->transfers().upload(pointer(target), source, stream_, threads_);
    }
    check(api_.upload(pointer(target), source.data(), source.size(), stream_), "upload");
    // Memory that CUDA does not know is copied aside at once. Pinned memory is read later.
    if (context_->reads_pageable_memory() || is_known(source.data())) {
      finish();
    }
  }

  void download(std::span<std::byte> target, Address source) override {
    const Context::Scope scope = enter();
    if (capturing_) {
      throw DeviceError("a call that is captured into a CUDA graph cannot write to host arrays");
    }
    if (needs_pinning(target)) {
      return context_->transfers().download(target, pointer(source), stream_, threads_);
    }
    if (!target.empty()) {
      check(api_.download(target.data(), pointer(source), target.size(), stream_), "download");
    }
    finish();
  }

  void copy(Address target, Address source, const Rows& rows) override {
    const Context::Scope scope = enter();
    if (rows.bytes == 0) {
      return;
    }
    const auto fits = [&](std::int64_t pitch) {
      return pitch >= rows.bytes && pitch <= std::numeric_limits<int>::max();
    };
    if (rows.count > 1 && fits(rows.source_pitch) && fits(rows.target_pitch)) {
      const Copy2D block = {
          {.device = pointer(source), .pitch = static_cast<std::size_t>(rows.source_pitch)},
          {.device = pointer(target), .pitch = static_cast<std::size_t>(rows.target_pitch)},
          static_cast<std::size_t>(rows.bytes),
          static_cast<std::size_t>(rows.count)};
      // CUDA reserves the right to refuse a pitch that it has not chosen.
      if (const Status status = api_.copy_rows(&block, stream_); status != kInvalidValue) {
        return check(status, "copy");
      }
    }
    for (std::int64_t row = 0; row < rows.count; ++row) {
      check(api_.copy(pointer(target) + row * rows.target_pitch,
                      pointer(source) + row * rows.source_pitch, rows.bytes, stream_),
            "copy");
    }
  }

  void zero(Address target, std::int64_t bytes) override {
    const Context::Scope scope = enter();
    if (bytes > 0) {
      check(api_.fill_words(pointer(target), 0, bytes / 4, stream_), "clear memory");
    }
  }

  void launch(const Program& program, std::int64_t groups, std::span<const Binding> bindings,
              std::span<const std::uint32_t> parameters) override {
    const Context::Scope scope = enter();
    if (groups == 0) {
      return;
    }
    const auto& kernel = static_cast<const Kernel&>(program);
    std::array<Pointer, kMaxBindings> pointers = {};
    std::array<void*, kMaxBindings + kMaxParameters> arguments = {};
    std::size_t count = 0;
    for (const Binding& binding : bindings) {
      pointers.at(count) = pointer(binding.start);
      arguments[count] = &pointers[count];
      ++count;
    }
    for (const std::uint32_t& parameter : parameters) {
      arguments.at(count++) = const_cast<std::uint32_t*>(&parameter);
    }
    if (capturing_) {
      kernel.captured = true;
      for (const int table : kernel.tables) {
        context_->keep_for_graph(pointers[table]);
      }
    }
    check(api_.launch(kernel.function, static_cast<unsigned>(groups), 1, 1, kernel.threads, 1, 1,
                      kernel.shared_bytes, stream_, arguments.data(), nullptr),
          "launch a kernel");
  }

  void submit() override { api_.process.check(); }

  void finish() override {
    const Context::Scope scope = enter();
    check(api_.wait_for_stream(stream_), "finish its work");
  }

 private:
  [[nodiscard]] Context::Scope enter() const {
    api_.process.check();
    return Context::Scope(*context_);
  }

  /// Lives as long as this queue's commands, those in a graph too.
  Address plain_memory(std::int64_t bytes, std::span<const std::byte> contents) {
    const Address start = {plain_.emplace_back(context_->allocate(bytes, contents)).get()};
    if (capturing_) {
      context_->keep_for_graph(pointer(start));
    }
    return start;
  }

  const Api& api_ = api();
  std::shared_ptr<Context> context_;
  Handle stream_;
  bool capturing_ = false;
  int threads_ = 1;
  std::vector<Pointer> scratch_;
  std::vector<std::shared_ptr<void>> plain_;
};

}  // namespace

std::unique_ptr<Queue> open_queue(std::shared_ptr<Context> context, Handle stream) {
  api().process.check();
  return std::make_unique<StreamQueue>(std::move(context), stream);
}

}  // namespace hopsize::gpu::cuda
