#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace hopsize::gpu {

/// All that a kernel builder knows of a device. The defaults are WebGPU's guaranteed minimum.
struct Limits {
  int max_threads = 256;
  int max_shared_bytes = 16 << 10;
  /// In one launch, which has one dimension.
  std::int64_t max_groups = 65535;
  /// Of one kernel. None has more than 8.
  int max_bindings = 8;
  /// The longest range that one binding may cover, and the largest allocation.
  std::int64_t max_binding_bytes = std::int64_t{128} << 20;
  /// What a binding's offset must be a multiple of: a power of two, at least 16.
  int binding_alignment = 256;
  /// Loads and stores of 2 and 4 aligned words are single instructions.
  bool wide_access = false;
  /// For GLSL, where shared memory otherwise has one width: it can be seen at several.
  bool shared_views = false;
  /// A 16-bit element can be stored without touching its neighbour.
  bool narrow_stores = false;
  /// 10 * major + minor for an NVIDIA card, else 0. Picks the tuned launch shapes.
  int nvidia_architecture = 0;
  /// The compiler can be held to the registers that let a number of groups run at once.
  bool bounds_registers = false;
  /// A comparison with a NaN is false. Shader compilers may assume that there are none.
  bool honors_nans = false;
  /// A launch takes so little time that a single tile's shows in a short call.
  bool quick_launches = false;
  /// The device is a CPU, whose driver takes seconds to compile a long kernel.
  bool short_code = false;
};

/// A power of two, for kernels whose groups are not shaped by a transform.
inline int group_threads(const Limits& limits) {
  return static_cast<int>(std::bit_floor(std::min<unsigned>(limits.max_threads, 256)));
}

/// How many copies of a loop's body to make, where `wanted` would run fastest on a GPU.
inline int copies(const Limits& limits, int wanted) { return limits.short_code ? 1 : wanted; }

}  // namespace hopsize::gpu
