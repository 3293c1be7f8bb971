#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "base/views.hpp"
#include "gpu/launch/launcher.hpp"

namespace hopsize::gpu {

using detail::part_of;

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
class Call final : public Launcher {
 public:
  Call(const Context& device, const RunOptions& how)
      : Launcher(device), queue(context.driver->open_queue(how.stream)) {
    queue->limit_threads(how.threads);
  }

  Storage scratch(std::string_view name, const Formula& words, int number) override {
    return {staging(name, number).reserve(4 * words.number())};
  }
  Storage zeros(std::string_view name, const Formula& words) override {
    return {staging(name, 0).reserve_zeros(4 * words.number())};
  }
  void launch(Launch& launch, const Formula& groups, std::int64_t most_at_once) override;

  /// The most consecutive clips of a device array that one binding and 32-bit indices can cover,
  /// when each has the view's last two extents.
  [[nodiscard]] std::int64_t clips_in_binding(const ConstView& view) const;
  [[nodiscard]] Array place(const ConstView& view, int unit_axis = 2) const;
  /// Between device arrays of one shape, with any strides.
  void copy(const ConstView& source, const View& target);
  /// Ends the call. It waits only on a device that cuts loops, to tell whether it did.
  void submit();

  const std::unique_ptr<Queue> queue;
  bool only_compiles = false;

 private:
  Staging& staging(std::string_view name, int number);

  std::map<std::pair<std::string_view, int>, Staging> scratch_;
  std::optional<Storage> loop_check_;
};

}  // namespace hopsize::gpu
