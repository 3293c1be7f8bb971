#include "gpu/gpu_engine.hpp"

#include <array>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/message.hpp"
#include "base/parallel.hpp"
#include "base/types.hpp"
#include "gpu/run/pieces.hpp"
#include "gpu/run/slices.hpp"
#include "plan/names.hpp"

namespace hopsize::gpu {
namespace {

class GpuEngine final : public detail::Engine {
 public:
  GpuEngine(const std::shared_ptr<Driver>& driver, const Limits& limits, ShapeChooser choose_shapes)
      : context_{driver, limits, std::move(choose_shapes),
                 driver->allocate(16, std::array<std::byte, 16>{})} {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] bool is_gpu() const override { return true; }

  detail::Runner prepare(const detail::Plan& plan) override {
    return [this, &plan, kernels = std::make_shared<PassKernels>()](const detail::Job& job) {
      require_single_precision(job.input.type);
      const detail::HostThreads threads(job.how);
      for_each_slice(context_, job, [&](const detail::Job& slice) {
        run_in_pieces(context_, plan, *kernels, slice);
      });
    };
  }

  detail::MeanRuns mean_runs(const detail::Plan& plan, DataType input) override {
    require_single_precision(input);
    return gpu::mean_runs(context_, plan, input);
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    // A 16-bit array's last element may be reached through its whole word.
    return context_.driver->allocate(detail::round_up(static_cast<std::int64_t>(bytes) + 1, 4), {});
  }
  void upload(void* memory, std::span<const std::byte> bytes) override {
    const std::unique_ptr<Queue> queue = context_.driver->open_queue(nullptr);
    queue->upload({memory}, bytes);
    queue->finish();
  }
  void download(const void* memory, std::span<std::byte> bytes, void* stream) override {
    context_.driver->open_queue(stream)->download(bytes, {const_cast<void*>(memory)});
  }
  void copy(const ConstView& source, const View& target, const RunOptions& how) override {
    Call call(context_, how);
    call.copy(source, target);
    call.submit();
  }

 private:
  void require_single_precision(DataType type) const {
    detail::require(!detail::is_double(type), name_,
                    " cannot compute in double precision, but the input is ", detail::name_of(type),
                    ": convert it to single precision, or use the device \"cpu\"");
  }

  Context context_;
  std::string name_ = context_.driver->name();
};

}  // namespace

std::shared_ptr<detail::Engine> make_engine(const std::shared_ptr<Driver>& driver,
                                            const Limits& limits, ShapeChooser choose_shapes) {
  return std::make_shared<GpuEngine>(driver, limits, std::move(choose_shapes));
}

}  // namespace hopsize::gpu
