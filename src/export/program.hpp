#pragma once

// One exported operation as data: what its manifest says, and its kernels.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "export/target.hpp"
#include "gpu/launch/launcher.hpp"

namespace hopsize::exporting {

using gpu::Formula;

/// Given by the caller, within `min` and `max`, unless it has a `value`.
struct Size {
  std::string name;
  std::optional<Formula> value = {};
  Formula min = 1;
  Formula max = 1;
  std::optional<Formula> fallback = {};
};

enum class Role { input, output, table, scratch };

struct Axis {
  std::string name;
  Formula length;
};

/// Dense, with its last axis fastest. Only inputs and outputs have a type and axes.
struct Buffer {
  std::string name;
  Role role = Role::scratch;
  Formula bytes = 0;
  std::string_view type = {};
  std::vector<Axis> axes = {};
  std::vector<std::uint32_t> contents = {};
};

struct Step {
  /// Unique in its program.
  std::string name;
  gpu::ir::Kernel kernel;
  /// One buffer for each of the kernel's bindings, and one value for each of its parameters.
  std::vector<std::string> buffers;
  std::vector<Formula> parameters;
  Formula groups;
  std::int64_t max_groups = 0;
};

/// A number, or one for each row of the result; NaN stands for none.
using Property = std::variant<double, std::vector<double>>;

/// Its launches become its steps.
class Program final : public gpu::Launcher {
 public:
  /// Both names go into source text. `name` becomes part of each entry point.
  Program(std::string operation, std::string name, const Target& target);

  /// Each of these returns what stands for the size in later formulas.
  Formula ask(std::string name, std::int64_t least, const Formula& most,
              std::optional<Formula> fallback = {});
  /// As many as 32-bit indices can reach, when a clip has these elements in its buffers.
  Formula ask_clips(std::initializer_list<Formula> elements);
  Formula named(std::string_view name, const Formula& size) override;

  gpu::Storage add_array(std::string name, Role role, DataType type, std::vector<Axis> axes);
  /// The input `lengths`, an int32 for each clip.
  gpu::Storage add_lengths(const Formula& clips);
  gpu::Storage scratch(std::string_view name, const Formula& words, int number) override;
  /// Scratch memory, and the step that zeroes it.
  gpu::Storage zeros(std::string_view name, const Formula& words) override;

  void launch(gpu::Launch& launch, const Formula& groups, std::int64_t most_at_once) override;

  const std::string operation;
  const std::string name;
  const Target target;
  /// Of the manifest: the earliest whose hosts can run it.
  int version = 1;
  gpu::PassKernels kernels;
  std::vector<std::pair<std::string, Property>> properties;
  std::vector<Size> sizes;
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  std::vector<std::string> warnings;

 private:
  /// Has limits, but no driver.
  const gpu::Context device_;
};

}  // namespace hopsize::exporting
