#include "support/metered_driver.hpp"

#include <algorithm>
#include <utility>

namespace hopsize::test {
namespace {

using gpu::Address;

class MeteredQueue : public gpu::Queue {
 public:
  MeteredQueue(std::unique_ptr<Queue> queue, DriverUse& use)
      : queue_(std::move(queue)), use_(use) {}

  Address scratch(std::int64_t bytes) override {
    scratch_bytes_ += bytes;
    use_.scratch_bytes = std::max(use_.scratch_bytes, scratch_bytes_);
    return queue_->scratch(bytes);
  }
  void upload(Address target, std::span<const std::byte> source) override {
    queue_->upload(target, source);
  }
  void download(std::span<std::byte> target, Address source) override {
    queue_->download(target, source);
  }
  void copy(Address target, Address source, const gpu::Rows& rows) override {
    queue_->copy(target, source, rows);
  }
  void zero(Address target, std::int64_t bytes) override { queue_->zero(target, bytes); }
  void launch(const gpu::Program& program, std::int64_t groups,
              std::span<const gpu::Binding> bindings,
              std::span<const std::uint32_t> parameters) override {
    queue_->launch(program, groups, bindings, parameters);
  }
  void submit() override { queue_->submit(); }
  void finish() override { queue_->finish(); }

 private:
  std::unique_ptr<Queue> queue_;
  DriverUse& use_;
  std::int64_t scratch_bytes_ = 0;
};

class MeteredDriver : public gpu::Driver {
 public:
  MeteredDriver(std::shared_ptr<Driver> driver, DriverUse& use, int kernel_threads)
      : Driver(driver->name(), driver->limits()),
        driver_(std::move(driver)),
        use_(use),
        kernel_threads_(kernel_threads) {}

  [[nodiscard]] bool buffers_are_addresses() const override {
    return driver_->buffers_are_addresses();
  }
  std::shared_ptr<const gpu::Program> compile(const gpu::ir::Kernel& kernel) override {
    if (kernel.threads > kernel_threads_) {
      throw gpu::GroupTooLarge(kernel, kernel_threads_);
    }
    use_.kernels.push_back(kernel);
    return driver_->compile(kernel);
  }
  std::shared_ptr<void> allocate(std::int64_t bytes, std::span<const std::byte> contents) override {
    use_.allocated_bytes += bytes;
    return driver_->allocate(bytes, contents);
  }
  std::unique_ptr<gpu::Queue> open_queue(void* stream) override {
    return std::make_unique<MeteredQueue>(driver_->open_queue(stream), use_);
  }

 private:
  std::shared_ptr<Driver> driver_;
  DriverUse& use_;
  int kernel_threads_;
};

}  // namespace

std::shared_ptr<gpu::Driver> metered(std::shared_ptr<gpu::Driver> driver, DriverUse& use,
                                     int kernel_threads) {
  return std::make_shared<MeteredDriver>(std::move(driver), use, kernel_threads);
}

}  // namespace hopsize::test
