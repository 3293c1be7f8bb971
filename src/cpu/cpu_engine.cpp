#include "cpu/cpu_engine.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <atomic>
#include <new>

#include "cpu/arrays.hpp"
#include "cpu/operations.hpp"
#include "cpu/schedule.hpp"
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

using detail::Runner;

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

DataType input_type(const detail::AnalysisJob& job) { return job.signal.type; }
DataType input_type(const detail::SynthesisJob& job) { return job.out.type; }
DataType input_type(const detail::Col2ImJob& job) { return job.columns.type; }
DataType input_type(const detail::WelchJob& job) {
  return job.spectra ? job.spectra->first.type : job.signal.type;
}

/// Makes its tables on first use. Racing threads each make them and one wins: a lock could be left
/// held by a fork.
template <class Job>
class LazyRunner {
 public:
  ~LazyRunner() { delete runner_.load(); }

  template <class T, class Plan>
  void run(const Kernels<T>& kernels, const Plan& plan, const Job& job) {
    if (runner_ == nullptr) {
      const auto* fresh = new Runner<Job>(make_runner(kernels, plan));
      const Runner<Job>* none = nullptr;
      if (!runner_.compare_exchange_strong(none, fresh)) {
        delete fresh;
      }
    }
    (*runner_)(job);
  }

 private:
  std::atomic<const Runner<Job>*> runner_ = nullptr;
};

class CpuEngine final : public detail::Engine {
 public:
  explicit CpuEngine(Target target) : target_(std::move(target)) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] bool is_gpu() const override { return false; }

  Runner<detail::AnalysisJob> prepare(const detail::AnalysisPlan& plan) override {
    return in_either_precision<detail::AnalysisJob>(plan);
  }
  Runner<detail::SynthesisJob> prepare(const detail::SynthesisPlan& plan) override {
    return in_either_precision<detail::SynthesisJob>(plan);
  }
  Runner<detail::WelchJob> prepare(const detail::WelchPlan& plan) override {
    return in_either_precision<detail::WelchJob>(plan);
  }
  Runner<detail::Col2ImJob> prepare(const detail::Col2ImPlan& plan) override {
    return in_either_precision<detail::Col2ImJob>(plan);
  }

  void run(const detail::DecibelJob& job) override {
    is_double(job.out.type) ? run_decibels(target_.float64, job)
                            : run_decibels(target_.float32, job);
  }

  detail::WelchRuns welch_runs(const detail::WelchPlan& plan, DataType signal) override {
    const int lanes = is_double(signal) ? target_.float64.lanes : target_.float32.lanes;
    return {Runs::for_frames_of(plan.framing.n_fft, lanes).length,
            2 * Runs::kSlots * plan.framing.bins()};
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
  template <class Job, class Plan>
  [[nodiscard]] Runner<Job> in_either_precision(const Plan& plan) const {
    return [this, &plan, narrow = std::make_shared<LazyRunner<Job>>(),
            wide = std::make_shared<LazyRunner<Job>>()](const Job& job) {
      is_double(input_type(job)) ? wide->run(target_.float64, plan, job)
                                 : narrow->run(target_.float32, plan, job);
    };
  }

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
