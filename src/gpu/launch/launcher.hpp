#pragma once

// Launches are written once, against a Launcher: one queues them on a device, and the other records
// them for an export.

#include <array>
#include <cstdint>
#include <string_view>

#include "gpu/launch/context.hpp"
#include "gpu/launch/formula.hpp"

namespace hopsize::gpu {

/// In one binding. Leaves 32-bit indices room for complex words and for a tile's overshoot.
inline constexpr std::int64_t kMaxBoundElements = (std::int64_t{1} << 30) - (1 << 26);

/// Memory on a device, or the number of an export's buffer.
struct Storage {
  Binding binding = {};
  int buffer = -1;
};

/// An array as a kernel is given it.
struct Array {
  Storage storage = {};
  TensorType type = {};
  int offset = 0;
  std::array<Formula, 3> strides = {};

  /// Of shape {any, rows, columns}, with the type's unit axis fastest.
  static Array dense(const Storage& storage, TensorType type, const Formula& rows,
                     const Formula& columns);

  /// With its last two axes exchanged.
  [[nodiscard]] Array swapped() const;
};

class Launch;

class Launcher {
 public:
  explicit Launcher(const Context& device) : context(device) {}
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;

  /// The pieces of a call use the memory of one name and number in turn.
  virtual Storage scratch(std::string_view name, const Formula& words, int number) = 0;
  virtual Storage zeros(std::string_view name, const Formula& words) = 0;
  /// What stands for a size in later formulas.
  virtual Formula named(std::string_view /*name*/, const Formula& size) { return size; }
  /// In as many launches as it takes, each with its `first_group`.
  virtual void launch(Launch& launch, const Formula& groups, std::int64_t most_at_once) = 0;

  const Context& context;

 protected:
  ~Launcher() = default;
};

/// A kernel's arguments, by name. A parameter that is not set is zero, and a binding that is not
/// bound must not be read.
class Launch {
 public:
  struct Setting {
    enum class Kind { integer, float_bits, reciprocal };

    Formula value;
    Kind kind = Kind::integer;
  };

  Launch(Launcher& launcher, const LoadedKernel& loaded) : kernel(loaded), launcher_(launcher) {}

  Launch& bind(std::string_view name, const Array& array);
  Launch& bind(std::string_view name, const Storage& storage) { return bind(name, Array{storage}); }
  Launch& set(std::string_view name, const Formula& value, Setting::Kind kind = {});
  Launch& set_float(std::string_view name, double value);

  void run(const Formula& groups);
  void run(const Formula& clips, const Formula& groups_per_clip) {
    set("groups_per_clip", groups_per_clip).run(clips * groups_per_clip);
  }

  const LoadedKernel& kernel;
  /// In the order of the kernel's slots and parameters.
  std::array<Storage, kMaxBindings> storages = {};
  std::array<Setting, 32> settings = {};

 private:
  Launcher& launcher_;
};

}  // namespace hopsize::gpu
