#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace hopsize::gpu {

/// What the groups that run at once on one of a card's cores share. Only speed depends on it.
struct Multiprocessor {
  /// Of the whole card.
  int count = 64;
  int shared_bytes = 64 << 10;
  int bytes_kept_for_group = 0;
  int threads = 2048;
  int registers = 65536;
  int groups = 16;
  /// What shared memory takes, the first-level cache lacks.
  bool shares_cache = false;
};

/// For the APIs that tell an NVIDIA card's architecture, but not these.
constexpr Multiprocessor nvidia_multiprocessor(int architecture, int count) {
  if (architecture < 80) {
    return {count, 64 << 10, 0, architecture == 75 ? 1024 : 2048, 65536, 16, true};
  }
  if (architecture == 80 || architecture / 10 == 9 || architecture / 10 == 10) {
    return {count, (architecture == 80 ? 164 : 228) << 10, 1024, 2048, 65536, 32, true};
  }
  return {count, 100 << 10, 1024, 1536, 65536, 16, true};
}

/// The 8 that a kernel can have of its own, and the loop check's.
inline constexpr int kMaxBindings = 9;

/// All that a kernel builder knows of a device. The defaults are WebGPU's guaranteed minimum.
struct Limits {
  int max_threads = 256;
  int max_shared_bytes = 16 << 10;
  /// In one launch, which has one dimension.
  std::int64_t max_groups = 65535;
  /// Of one kernel, up to kMaxBindings.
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
  /// A kernel can ask for memory that it will soon read.
  bool prefetches = false;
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
  /// The driver may be lavapipe, which ends a thread's loops after 65535 turns in all.
  bool cuts_loops = false;
  Multiprocessor multiprocessor = {};

  /// Vulkan and WebGPU do not tell a compute capability. Hopper's is known by its PCI numbers.
  /// Shaders get a fixed part of its shared memory, which is smaller on a queue that can draw.
  void recognize(std::uint32_t vendor, std::uint32_t device, bool queue_draws) {
    if (vendor == 0x10de && (device & 0xff00U) == 0x2300) {
      nvidia_architecture = 90;
      multiprocessor = {.count = 132, .shared_bytes = (queue_draws ? 48 : 100) << 10, .groups = 32};
    }
  }
};

/// A power of two, for kernels whose groups are not shaped by a transform.
inline int group_threads(const Limits& limits) {
  return static_cast<int>(std::bit_floor(std::min<unsigned>(limits.max_threads, 256)));
}

/// How many copies of a loop's body to make, where `wanted` would run fastest on a GPU.
inline int copies(const Limits& limits, int wanted) { return limits.short_code ? 1 : wanted; }

}  // namespace hopsize::gpu
