#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include "gpu/drivers/cuda/api.hpp"
#include "gpu/drivers/cuda/transfers.hpp"
#include "gpu/drivers/cuda/zero_supply.hpp"
#include "gpu/drivers/driver.hpp"

namespace hopsize::gpu::cuda {

int attribute(int device, int name);

/// A card's primary context, which other libraries share, and our own resources in it.
class Context : public std::enable_shared_from_this<Context> {
 public:
  explicit Context(int device);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  /// Makes the context current while it lives, unless it already is.
  class Scope {
   public:
    explicit Scope(const Context& context);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Handle previous_ = nullptr;
    bool switched_ = false;
  };

  /// A Scope that also allows allocating and freeing while some stream is captured into a graph.
  class SetupScope {
   public:
    explicit SetupScope(const Context& context);
    SetupScope(const SetupScope&) = delete;
    SetupScope& operator=(const SetupScope&) = delete;
    ~SetupScope();

   private:
    Scope scope_;
    int mode_ = kCaptureModeRelaxed;
  };

  std::shared_ptr<void> allocate(std::int64_t bytes, std::span<const std::byte> contents);
  /// The allocation around this address is never freed, since a graph may be replayed at any time.
  void keep_for_graph(Pointer address);

  /// Null on a card without stream-ordered allocation.
  [[nodiscard]] Handle pool() const { return pool_; }
  /// Whether a copy may read ordinary host memory after its call has returned.
  [[nodiscard]] bool reads_pageable_memory() const { return reads_pageable_memory_; }
  [[nodiscard]] Transfers& transfers() { return transfers_; }
  [[nodiscard]] ZeroSupply& zeros() { return zeros_; }

 private:
  void free(Pointer start, std::int64_t bytes);

  Handle context_ = nullptr;
  Handle setup_stream_ = nullptr;
  Handle pool_ = nullptr;
  bool reads_pageable_memory_;
  std::mutex mutex_;
  std::set<Pointer> kept_;
  Transfers transfers_{*this};
  ZeroSupply zeros_{*this};
};

struct Kernel final : Program {
  Kernel(std::shared_ptr<Context> owner, const ir::Kernel& kernel,
         std::span<const std::byte> cubin);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel() override;

  std::shared_ptr<Context> context;
  Handle module = nullptr;
  Handle function = nullptr;
  int threads;
  int shared_bytes;
  /// Which bindings are tables.
  std::vector<int> tables;
  /// A graph holds the function, so the module stays loaded.
  mutable std::atomic<bool> captured = false;
};

std::unique_ptr<Queue> open_queue(std::shared_ptr<Context> context, Handle stream);

}  // namespace hopsize::gpu::cuda
