#pragma once

#include <array>
#include <bit>
#include <memory>
#include <string_view>

#include "engine/views.hpp"
#include "gpu/run/context.hpp"

namespace hopsize::gpu {

using detail::part_of;
using detail::rows_as_clips;

/// An array as a kernel is given it.
struct Placed {
  Binding binding;
  int offset = 0;
  std::array<int, 3> strides = {};
};

class Call;

/// Scratch memory that the pieces of one call use in turn.
class Staging {
 public:
  explicit Staging(Call& call) : call_(call) {}

  Binding reserve(std::int64_t bytes);
  /// Whole words.
  Binding reserve_zeros(std::int64_t bytes);
  /// A dense array whose fastest axis is `unit_axis`, 1 or 2.
  View reserve(DataType type, const Shape& shape, int unit_axis);

 private:
  Call& call_;
  Address start_;
  std::int64_t capacity_ = 0;
};

/// One job's commands.
class Call {
 public:
  Call(Context& context, const RunOptions& how)
      : context(context), queue(context.driver->open_queue(how.stream)), workspace(*this) {
    queue->limit_threads(how.threads);
  }

  /// The most consecutive clips of a device array that one binding and 32-bit indices can cover,
  /// when each has the view's last two extents.
  [[nodiscard]] std::int64_t clips_in_binding(const ConstView& view) const;
  [[nodiscard]] Placed place(const ConstView& view) const;
  /// Between device arrays of one shape, with any strides.
  void copy(const ConstView& source, const View& target);

  Context& context;
  const std::unique_ptr<Queue> queue;
  Staging workspace;
};

/// A kernel's arguments, by name.
class Launch {
 public:
  Launch(Call& call, const LoadedKernel& kernel);

  Launch& bind(std::string_view name, const Placed& tensor);
  Launch& bind(std::string_view name, const Binding& binding) {
    return bind(name, Placed{binding});
  }
  Launch& set(std::string_view name, std::int64_t value) {
    return set_word(name, static_cast<std::uint32_t>(value));
  }
  Launch& set_float(std::string_view name, double value) {
    return set_word(name, std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  }

  /// In as many launches as the device and the workspace need.
  void run(std::int64_t groups);
  void run(std::int64_t clips, std::int64_t groups_per_clip) {
    set("groups_per_clip", groups_per_clip).run(clips * groups_per_clip);
  }

 private:
  Launch& set_word(std::string_view name, std::uint32_t word);

  Call& call_;
  const LoadedKernel& kernel_;
  std::array<Binding, 8> bindings_ = {};
  std::array<std::uint32_t, 32> parameters_ = {};
};

}  // namespace hopsize::gpu
