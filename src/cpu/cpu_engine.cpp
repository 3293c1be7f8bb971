#include "cpu/cpu_engine.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <atomic>
#include <new>

#include "base/made_once.hpp"
#include "base/message.hpp"
#include "base/parallel.hpp"
#include "base/views.hpp"
#include "cpu/cross_runs.hpp"
#include "cpu/pipeline.hpp"

namespace hopsize::cpu {

// The builds of simd/table.cpp.
namespace baseline {
InstructionSet make_instruction_set();
}
namespace sse4 {
InstructionSet make_instruction_set();
}
namespace avx2 {
InstructionSet make_instruction_set();
}
namespace avx3 {
InstructionSet make_instruction_set();
}

namespace {

/// Best first. A set's own code runs only after the processor is known to have it.
std::vector<InstructionSet> usable_sets() {
  std::vector<InstructionSet> sets;
  const InstructionSet least = baseline::make_instruction_set();
  [[maybe_unused]] const auto offer = [&](std::int64_t id, InstructionSet (*make)()) {
    if ((hwy::SupportedTargets() & (least.id - 1) & id) != 0) {
      sets.push_back(make());
    }
  };
#ifdef HOPSIZE_WITH_AVX3
  offer(HWY_AVX3, avx3::make_instruction_set);
#endif
#ifdef HOPSIZE_WITH_AVX2
  offer(HWY_AVX2, avx2::make_instruction_set);
#endif
#ifdef HOPSIZE_WITH_SSE4
  offer(HWY_SSE4, sse4::make_instruction_set);
#endif
  sets.push_back(least);
  return sets;
}

/// Makes its tables on first use.
template <class T>
class LazyPipeline {
 public:
  ~LazyPipeline() { delete pipeline_.load(); }

  void run(const Simd<T>& simd, const detail::Plan& plan, const Job& job) {
    detail::made_once(pipeline_, simd, plan).run(job);
  }

 private:
  std::atomic<const Pipeline<T>*> pipeline_ = nullptr;
};

class CpuEngine final : public detail::Engine {
 public:
  explicit CpuEngine(InstructionSet set) : set_(std::move(set)) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] bool is_gpu() const override { return false; }

  detail::Runner prepare(const detail::Plan& plan) override {
    return [this, &plan, narrow = std::make_shared<LazyPipeline<float>>(),
            wide = std::make_shared<LazyPipeline<double>>()](const Job& job) {
      const detail::HostThreads threads(job.how);
      detail::is_double(job.input.type) ? wide->run(set_.float64, plan, job)
                                        : narrow->run(set_.float32, plan, job);
    };
  }

  detail::MeanRuns mean_runs(const detail::Plan& plan, DataType input) override {
    const int lanes = detail::is_double(input) ? set_.float64.lanes : set_.float32.lanes;
    if (const auto* cross = plan.find<stage::CrossMean>()) {
      return {tiles_in_run(*cross) * lanes, 2 * std::int64_t{cross->terms()}};
    }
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
  void download(const void* memory, std::span<std::byte> bytes, void* /*stream*/) override {
    std::copy_n(static_cast<const std::byte*>(memory), bytes.size(), bytes.begin());
  }
  void copy(const ConstView& source, const View& target, const RunOptions& /*how*/) override {
    detail::copy_on_host(source, target, 2);
  }

 private:
  InstructionSet set_;
};

}  // namespace

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const InstructionSet& set : usable_sets()) {
    names.emplace_back(hwy::TargetName(set.id));
  }
  return names;
}

std::shared_ptr<detail::Engine> make_engine(std::string_view simd_target) {
  for (InstructionSet& set : usable_sets()) {
    if (simd_target.empty() || simd_target == hwy::TargetName(set.id)) {
      return std::make_shared<CpuEngine>(std::move(set));
    }
  }
  throw DeviceError(detail::message("this processor has no SIMD target \"", simd_target, "\""));
}

}  // namespace hopsize::cpu
