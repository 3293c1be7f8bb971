#include "gpu/gpu_engine.hpp"

#include <array>
#include <utility>

#include "gpu/run/lanes.hpp"
#include "gpu/run/runners.hpp"
#include "plan/arithmetic.hpp"
#include "plan/message.hpp"
#include "plan/names.hpp"

namespace hopsize::gpu {
namespace {

class GpuEngine final : public detail::Engine {
 public:
  GpuEngine(const std::shared_ptr<Driver>& driver, const Limits& limits, ShapeChooser choose_shapes)
      : context_{driver, limits, std::move(choose_shapes),
                 driver->allocate(16, std::array<std::byte, 16>{})} {}

  [[nodiscard]] std::string name() const override { return context_.driver->name(); }
  [[nodiscard]] bool is_gpu() const override { return true; }

  detail::Runner<detail::AnalysisJob> prepare(const detail::AnalysisPlan& plan) override {
    return in_lanes(context_, make_runner(context_, plan));
  }
  detail::Runner<detail::SynthesisJob> prepare(const detail::SynthesisPlan& plan) override {
    return in_lanes(context_, make_runner(context_, plan));
  }
  detail::Runner<detail::WelchJob> prepare(const detail::WelchPlan& plan) override {
    return in_lanes(context_, make_runner(context_, plan));
  }
  detail::Runner<detail::Col2ImJob> prepare(const detail::Col2ImPlan& plan) override {
    return in_lanes(context_, make_runner(context_, plan));
  }
  void run(const detail::DecibelJob& job) override { run_decibels(context_, job); }
  detail::WelchRuns welch_runs(const detail::WelchPlan& plan, DataType signal) override {
    return runs_of(context_, plan, signal);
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
  void download(const void* memory, std::span<std::byte> bytes) override {
    context_.driver->open_queue(nullptr)->download(bytes, {const_cast<void*>(memory)});
  }
  void wait() override { context_.driver->open_queue(nullptr)->finish(); }
  void copy(const ConstView& source, const View& target, const RunOptions& how) override {
    Call call(context_, how);
    call.copy(source, target);
    call.queue->submit();
  }

 private:
  Context context_;
};

}  // namespace

void require_single_precision(const Context& context, DataType type) {
  if (type == DataType::float64 || type == DataType::complex128) {
    throw std::invalid_argument(detail::message(
        context.driver->name(), " cannot compute in double precision, but the input is ",
        detail::name_of(type), ": convert it to single precision, or use the device \"cpu\""));
  }
}

std::shared_ptr<detail::Engine> make_engine(const std::shared_ptr<Driver>& driver,
                                            const Limits& limits, ShapeChooser choose_shapes) {
  return std::make_shared<GpuEngine>(driver, limits, std::move(choose_shapes));
}

}  // namespace hopsize::gpu
