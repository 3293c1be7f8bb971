#pragma once

// The caller's arrays, piece by piece. A piece that a kernel can address in place is bound as it
// is; one on the host, with the wrong strides or spread too far goes through a dense copy.

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "base/interruption.hpp"
#include "gpu/run/call.hpp"

namespace hopsize::gpu {

/// Which of the last two axes a kernel should take as contiguous: `preferred` if either will do.
int unit_axis_of(const ConstView& view, int preferred = 2);

/// Whether reading one array while writing the other would bind one buffer both ways.
inline bool share_buffer(const ConstView& input, const ConstView& output) {
  return input.data == output.data;
}

class Input {
 public:
  /// `piece` is the largest part of one clip that will be asked for.
  Input(Call& call, const ConstView& whole, int unit_axis, const Shape& piece,
        bool needs_copy = false);

  [[nodiscard]] std::int64_t max_clips() const { return max_clips_; }
  Array fetch(const Shape& origin, const Shape& shape);

 private:
  Call& call_;
  ConstView whole_;
  int unit_axis_;
  bool is_direct_;
  std::int64_t max_clips_;
  Staging staging_;
};

class Output {
 public:
  Output(Call& call, const View& whole, int unit_axis, const Shape& piece);

  /// What kernels store: float32 in place of a 16-bit type that the device cannot store.
  static TensorType kernel_type(const Limits& limits, TensorType type);

  [[nodiscard]] std::int64_t max_clips() const { return max_clips_; }
  [[nodiscard]] bool is_direct() const { return is_direct_; }
  Array target(const Shape& origin, const Shape& shape);
  /// Delivers the last target.
  void commit();

 private:
  Call& call_;
  View whole_;
  int unit_axis_;
  bool is_direct_;
  std::int64_t max_clips_;
  Staging staging_;
  Staging narrowed_;
  View part_;
  View staged_;
};

/// Calls body(first, count) for consecutive ranges, each at most as long as any of `limits`.
template <class Body>
void for_each_range(std::int64_t total, std::initializer_list<std::int64_t> limits,
                    const Body& body) {
  const std::int64_t step = std::max<std::int64_t>(std::min(limits), 1);
  for (std::int64_t first = 0; first < total; first += step) {
    detail::Interruption::poll();
    body(first, std::min(step, total - first));
  }
}

}  // namespace hopsize::gpu
