#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "engine/job.hpp"
#include "plan/plan.hpp"

namespace hopsize::detail {

/// A plan made ready for one device. Safe to call from many threads at once.
using Runner = std::function<void(const Job&)>;

/// What a device does. The caller keeps the engine and the plan alive as long as the runner.
class Engine {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  /// Whether arrays may be in Memory::device.
  [[nodiscard]] virtual bool is_gpu() const = 0;

  /// Cheap: tables and kernels are made by the first job that needs them.
  virtual Runner prepare(const Plan& plan) = 0;

  virtual MeanRuns mean_runs(const Plan& plan, DataType input) = 0;

  /// The pointer's value is what View::data takes.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  virtual void upload(void* memory, std::span<const std::byte> bytes) = 0;
  /// After the earlier work of a stream, as RunOptions names it.
  virtual void download(const void* memory, std::span<std::byte> bytes, void* stream) = 0;
  /// Between two arrays of one shape and type in the engine's own memory.
  virtual void copy(const ConstView& source, const View& target, const RunOptions& how) = 0;
};

}  // namespace hopsize::detail
