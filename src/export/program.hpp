#pragma once

// One exported operation as data: what its manifest says, and its kernels.

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "export/formula.hpp"
#include "export/specialise.hpp"
#include "export/target.hpp"
#include "gpu/kernels/tile.hpp"
#include "gpu/run/context.hpp"

namespace hopsize::exporting {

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
  DataType type = DataType::float32;
  std::vector<Axis> axes = {};
  std::vector<std::uint32_t> contents = {};
};

/// A buffer as a kernel's gpu::Tensor sees it.
struct Array {
  std::string buffer;
  std::array<Formula, 3> strides = {};

  /// Of shape {any, rows, columns}, dense, with `unit_axis` fastest.
  static Array dense(std::string buffer, const Formula& rows, const Formula& columns,
                     int unit_axis = 2);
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

class Program {
 public:
  /// Both names go into source text. `name` becomes part of each entry point.
  Program(std::string operation, std::string name, const Target& target);

  /// Each of these returns what stands for the size in later formulas.
  Formula ask(std::string name, std::int64_t least, const Formula& most,
              std::optional<Formula> fallback = {});
  /// As many as 32-bit indices can reach, when a clip has these elements in its buffers.
  Formula ask_clips(std::initializer_list<Formula> elements);
  Formula derive(std::string name, const Formula& value);

  /// Each of these returns the buffer's name.
  std::string add_array(std::string name, Role role, DataType type, std::vector<Axis> axes);
  std::string add_scratch(std::string name, const Formula& words);
  /// Scratch memory, and the step that zeroes it.
  std::string add_zeros(const std::string& name, const Formula& words);

  const std::string operation;
  const std::string name;
  const Target target;
  /// Has limits, but no driver.
  const gpu::Context context;
  std::vector<std::pair<std::string, Property>> properties;
  std::vector<Size> sizes;
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  std::vector<std::string> warnings;
};

/// Adds a step to a program as gpu::Launch runs one on a device. A parameter or a binding that
/// the kernel and its caller do not both know is a std::logic_error.
class Launch {
 public:
  Launch(Program& program, gpu::ir::Kernel kernel);
  Launch(Program& program, const gpu::TileKernel& tiled);

  Launch& bind(const std::string& name, const Array& array);
  Launch& bind(const std::string& name, const std::string& buffer) {
    return bind(name, Array{buffer});
  }
  Launch& set(const std::string& name, const Formula& value);
  Launch& set_float(const std::string& name, double value);
  Launch& set_reciprocal(const std::string& name, const Formula& count);

  void run(const Formula& groups);
  void run(const Formula& clips, const Formula& groups_per_clip) {
    set("groups_per_clip", groups_per_clip).run(clips * groups_per_clip);
  }

 private:
  struct Setting {
    Formula value;
    Substitute::Kind kind = Substitute::Kind::parameter;
  };

  [[nodiscard]] bool has_parameter(const std::string& name) const;
  [[noreturn]] void fail(const std::string& fault) const;
  void specialise_into(Step& step);

  Program& program_;
  gpu::ir::Kernel kernel_;
  int workspace_words_ = 0;
  std::map<std::string, std::string> buffers_;
  std::map<std::string, Setting> settings_;
};

}  // namespace hopsize::exporting
