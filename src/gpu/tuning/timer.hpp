#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "gpu/launch/context.hpp"
#include "gpu/tuning/workload.hpp"

namespace hopsize::gpu {

/// Times one workload on noise that is resident on a device.
class WorkloadTimer {
 public:
  /// Takes fewer clips where more would not fit in 2 GiB, or in one binding.
  WorkloadTimer(std::shared_ptr<Driver> driver, Workload workload, std::int64_t clips);

  [[nodiscard]] const Limits& limits() const { return driver_->limits(); }
  /// Compiles its kernels. Several threads may do so at once.
  [[nodiscard]] Workload::Task prepare(ShapeChooser choose_shapes) const;
  /// The median of a few runs.
  [[nodiscard]] double nanoseconds_per_frame(const Workload::Task& task) const;
  /// The first clip's result.
  [[nodiscard]] std::vector<float> result(const Workload::Task& task) const;

 private:
  std::shared_ptr<Driver> driver_;
  Workload workload_;
  std::int64_t clips_;
  std::shared_ptr<void> input_;
  std::shared_ptr<void> output_;
};

}  // namespace hopsize::gpu
