#include "gpu/drivers/cuda/context.hpp"

#include <utility>

#include "gpu/print/print.hpp"

namespace hopsize::gpu::cuda {
namespace {

/// Scratch memory that the pool keeps between calls.
constexpr std::uint64_t kIdleScratchBytes = 512 << 20;

}  // namespace

int attribute(int device, int name) {
  int value = 0;
  check(api().device_attribute(&value, name, device), "describe a device");
  return value;
}

Context::Context(int device) : reads_pageable_memory_(attribute(device, kUsesHostPageTables) != 0) {
  // Never released: starting it again takes a third of a second, and graphs may still use it.
  check(api().retain_primary_context(&context_, device), "open the device");
  const SetupScope scope(*this);
  check(api().create_stream(&setup_stream_, kStreamNonBlocking), "create a stream");
  if (attribute(device, kMemoryPoolsSupported) != 0) {
    const PoolProperties properties = {.device = device};
    check(api().create_pool(&pool_, &properties), "create a memory pool");
    std::uint64_t threshold = kIdleScratchBytes;
    check(api().set_pool_attribute(pool_, kPoolReleaseThreshold, &threshold), "set up its pool");
  }
}

Context::~Context() {
  if (api().process.may_release()) {
    // These put off their work until what is queued has run.
    const SetupScope scope(*this);
    transfers_.release();
    zeros_.release();
    api().destroy_stream(setup_stream_);
    if (pool_ != nullptr) {
      api().destroy_pool(pool_);
    }
  }
}

// Destructors use these scopes, so they report nothing: a failure shows in the call they surround.
Context::Scope::Scope(const Context& context) {
  api().current_context(&previous_);
  switched_ = previous_ != context.context_;
  if (switched_) {
    api().set_current_context(context.context_);
  }
}

Context::Scope::~Scope() {
  if (switched_) {
    api().set_current_context(previous_);
  }
}

Context::SetupScope::SetupScope(const Context& context) : scope_(context) {
  api().exchange_capture_mode(&mode_);
}

Context::SetupScope::~SetupScope() { api().exchange_capture_mode(&mode_); }

std::shared_ptr<void> Context::allocate(std::int64_t bytes, std::span<const std::byte> contents) {
  const SetupScope scope(*this);
  const std::int64_t size = buffer_bytes(bytes);
  Pointer start = 0;
  check(api().allocate(&start, size), "allocate memory");
  std::shared_ptr<void> memory(
      reinterpret_cast<void*>(start),  // NOLINT(performance-no-int-to-ptr)
      [self = shared_from_this(), start, size](void* /*memory*/) { self->free(start, size); });
  if (!contents.empty()) {
    check(api().upload(start, contents.data(), contents.size(), setup_stream_), "upload a table");
    check(api().wait_for_stream(setup_stream_), "upload a table");
  }
  return memory;
}

void Context::keep_for_graph(Pointer address) {
  const std::scoped_lock lock(mutex_);
  kept_.insert(address);
}

void Context::free(Pointer start, std::int64_t bytes) {
  if (!api().process.may_release()) {
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    if (kept_.lower_bound(start) != kept_.lower_bound(start + bytes)) {
      return;
    }
  }
  // This waits for queued work. Synchronising the context would too, but would end any capture.
  const SetupScope scope(*this);
  api().free(start);
}

Kernel::Kernel(std::shared_ptr<Context> owner, const ir::Kernel& kernel,
               std::span<const std::byte> cubin)
    : context(std::move(owner)),
      threads(kernel.threads),
      shared_bytes(dynamic_shared_bytes(kernel)) {
  const std::vector<const ir::Array*> bindings = kernel.bindings();
  for (int binding = 0; binding < std::ssize(bindings); ++binding) {
    if (bindings[binding]->space == ir::Space::table) {
      tables.push_back(binding);
    }
  }
  const Context::SetupScope scope(*context);
  check(api().load_module(&module, cubin.data()), "load a kernel");
  Status status =
      api().find_function(&function, module, entry_point(kernel, Language::cuda).c_str());
  // The driver then splits cache and shared memory so that the most groups fit.
  if (status == kSuccess && shared_bytes > 0) {
    status = api().set_function_attribute(function, kFunctionMaxDynamicSharedBytes, shared_bytes);
  }
  int allowed = 0;
  if (status == kSuccess) {
    status = api().function_attribute(&allowed, kFunctionMaxThreads, function);
  }
  if (status != kSuccess || allowed < kernel.threads) {
    api().unload_module(module);
    check(status, "prepare a kernel");
    throw GroupTooLarge(kernel, allowed);
  }
}

Kernel::~Kernel() {
  if (api().process.may_release() && !captured) {
    // Like freeing memory, this waits for queued work.
    const Context::SetupScope scope(*context);
    api().unload_module(module);
  }
}

}  // namespace hopsize::gpu::cuda
