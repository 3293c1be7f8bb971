#include "cpu/cpu_engine.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <atomic>
#include <new>

#include "cpu/pipeline.hpp"
#include "engine/views.hpp"
#include "plan/message.hpp"

namespace hopsize::cpu {

// The builds of simd/kernels.cpp.
namespace baseline {
Target make_target();
}
namespace sse4 {
Target make_target();
}
namespace avx2 {
Target make_target();
}
namespace avx3 {
Target make_target();
}

namespace {

/// Best first. A target's own code runs only after the processor is known to have it.
std::vector<Target> usable_targets() {
  std::vector<Target> targets;
  const Target least = baseline::make_target();
  [[maybe_unused]] const auto offer = [&](std::int64_t id, Target (*make)()) {
    if ((hwy::SupportedTargets() & (least.id - 1) & id) != 0) {
      targets.push_back(make());
    }
  };
#ifdef HOPSIZE_WITH_AVX3
  offer(HWY_AVX3, avx3::make_target);
#endif
#ifdef HOPSIZE_WITH_AVX2
  offer(HWY_AVX2, avx2::make_target);
#endif
#ifdef HOPSIZE_WITH_SSE4
  offer(HWY_SSE4, sse4::make_target);
#endif
  targets.push_back(least);
  return targets;
}

/// Makes its tables on first use. Racing threads each make them and one wins: a lock could be left
/// held by a fork.
template <class T>
class LazyPipeline {
 public:
  ~LazyPipeline() { delete pipeline_.load(); }

  void run(const Kernels<T>& kernels, const detail::Plan& plan, const Job& job) {
    if (pipeline_ == nullptr) {
      const auto* fresh = new Pipeline<T>(kernels, plan);
      const Pipeline<T>* none = nullptr;
      if (!pipeline_.compare_exchange_strong(none, fresh)) {
        delete fresh;
      }
    }
    pipeline_.load()->run(job);
  }

 private:
  std::atomic<const Pipeline<T>*> pipeline_ = nullptr;
};

class CpuEngine final : public detail::Engine {
 public:
  explicit CpuEngine(Target target) : target_(std::move(target)) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] bool is_gpu() const override { return false; }

  detail::Runner prepare(const detail::Plan& plan) override {
    return [this, &plan, narrow = std::make_shared<LazyPipeline<float>>(),
            wide = std::make_shared<LazyPipeline<double>>()](const Job& job) {
      detail::is_double(job.input.type) ? wide->run(target_.float64, plan, job)
                                        : narrow->run(target_.float32, plan, job);
    };
  }

  detail::MeanRuns mean_runs(const detail::Plan& plan, DataType input) override {
    const int lanes = detail::is_double(input) ? target_.float64.lanes : target_.float32.lanes;
    const stage::Mean& mean = *plan.find<stage::Mean>();
    return {Runs::for_frames_of(mean.n_fft, lanes).length,
            2 * Runs::kSlots * std::ssize(mean.scale)};
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    static constexpr std::align_val_t kCacheLine{64};
    return {operator new(bytes, kCacheLine),
            [](void* memory) { operator delete(memory, kCacheLine); }};
  }
  void upload(void* memory, std::span<const std::byte> bytes) override {
    std::ranges::copy(bytes, static_cast<std::byte*>(memory));
  }
  void download(const void* memory, std::span<std::byte> bytes) override {
    std::copy_n(static_cast<const std::byte*>(memory), bytes.size(), bytes.begin());
  }
  void copy(const ConstView& source, const View& target, const RunOptions& /*how*/) override {
    detail::copy_on_host(source, target, 2);
  }

 private:
  Target target_;
};

}  // namespace

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const Target& target : usable_targets()) {
    names.emplace_back(hwy::TargetName(target.id));
  }
  return names;
}

std::shared_ptr<detail::Engine> make_engine(std::string_view simd_target) {
  for (Target& target : usable_targets()) {
    if (simd_target.empty() || simd_target == hwy::TargetName(target.id)) {
      return std::make_shared<CpuEngine>(std::move(target));
    }
  }
  throw DeviceError(detail::message("this processor has no SIMD target \"", simd_target, "\""));
}

}  // namespace hopsize::cpu
