#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "engine/job.hpp"
#include "gpu/kernels/tensor.hpp"
#include "gpu/kernels/tuned_shapes.hpp"
#include "gpu/launch/loaded_kernel.hpp"

namespace hopsize::gpu {

/// Shapes in falling order of preference.
using ShapeChooser = std::function<std::vector<TileShape>(const TileRequest&)>;

struct KernelKey {
  std::int64_t pass = 0;
  std::int64_t variant = 0;
  detail::InputForm form = detail::InputForm::interleaved;
  std::array<TensorType, 3> types = {};

  bool operator==(const KernelKey&) const = default;
};

using PassKernels = KernelVariants<KernelKey>;

/// What all plans on one device share.
struct Context {
  std::shared_ptr<Driver> driver;
  Limits limits;
  /// If empty, the shipped shapes and the rule decide.
  ShapeChooser choose_shapes;
  /// Stands in for a read-only binding that a launch does not read, or that is empty.
  std::shared_ptr<void> placeholder;
  mutable KernelVariants<std::pair<DataType, DataType>> copy_kernels = {};
  /// Pointwise plans come and go with each new number, and share their kernels.
  mutable PassKernels pointwise_kernels = {};

  /// The size that work is cut to, which bounds scratch memory. Half a binding leaves room for
  /// the samples or frames that neighbouring pieces share.
  [[nodiscard]] std::int64_t piece_bytes() const {
    return std::min(limits.max_binding_bytes / 2, std::int64_t{256} << 20);
  }

  /// Compiles build(*this). Only then can a driver tell that the kernel must have fewer threads
  /// than the device's limit; it is then built again, as if for a smaller device.
  [[nodiscard]] LoadedKernel load(const auto& build) const {
    Context fitted = {driver, limits, choose_shapes, placeholder};
    while (true) {
      try {
        return LoadedKernel(driver.get(), fitted.limits, build(fitted));
      } catch (const GroupTooLarge& refusal) {
        if (refusal.allowed < 1) {
          throw;
        }
        fitted.limits.max_threads = refusal.allowed;
      }
    }
  }

  [[nodiscard]] TileKernel fit(const TileRequest& request,
                               const std::function<TileKernel(const TileShape&)>& build) const {
    return first_that_fits(choose_shapes ? choose_shapes(request) : tile_shapes(request, limits),
                           limits, build);
  }
};

}  // namespace hopsize::gpu
