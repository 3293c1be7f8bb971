#pragma once

// How a job is cut into tasks. Whatever is summed over a clip is summed in an order that depends
// on the frame's index alone, so the bits are the same in any batch and on any number of threads.

#include <algorithm>
#include <cstdint>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"
#include "base/scratch.hpp"

namespace hopsize::cpu {

using detail::parallel_for;
using detail::Range;
using detail::Scratch;
using detail::thread_count;

/// One of `pieces` parts of [0, count), cut at multiples of `unit`.
inline Range piece_of(std::int64_t count, std::int64_t piece, std::int64_t pieces,
                      std::int64_t unit) {
  const std::int64_t size = detail::round_up(detail::ceil_div(count, pieces), unit);
  return Range{0, count}.within({piece * size, (piece + 1) * size});
}

/// The frames that share the lanes: frame `first + f` of clip `clip + c` is in lane c * frames + f.
struct Tile {
  std::int64_t clip = 0;
  std::int64_t first = 0;
  int frames = 0;
  int clips = 1;

  [[nodiscard]] int used_lanes() const { return clips * frames; }
};

template <class Visit>
void for_each_tile(std::int64_t clip, const Range& frames, int lanes, const Visit& visit) {
  for (std::int64_t first = frames.begin; first < frames.end; first += lanes) {
    detail::Interruption::poll_rarely();
    visit(Tile{clip, first, static_cast<int>(std::min<std::int64_t>(lanes, frames.end - first))});
  }
}

/// For clips of at most `lanes` frames: tile number `index`, which holds as many as fit.
inline Tile packed_tile(std::int64_t index, std::int64_t clips, int frames, int lanes) {
  const std::int64_t first = index * (lanes / frames);
  return {first, 0, frames,
          static_cast<int>(std::min<std::int64_t>(lanes / frames, clips - first))};
}

/// Frames are summed lane by lane over a run of a few tiles. Run r then adds to slot r % kSlots in
/// double precision, and the slots are added last. One task takes all the runs of a slot.
struct Runs {
  static constexpr int kSlots = 64;

  std::int64_t length = 0;

  static Runs for_frames_of(int n_fft, int lanes) {
    return {lanes * std::clamp(8192 / n_fft, 2, 16)};
  }

  [[nodiscard]] int slots(std::int64_t frames) const {
    return static_cast<int>(std::clamp<std::int64_t>(detail::ceil_div(frames, length), 1, kSlots));
  }

  /// The frames start with a run.
  template <class Visit>
  void for_each(std::int64_t slot, const Range& frames, const Visit& visit) const {
    const std::int64_t skipped = (slot + kSlots - frames.begin / length % kSlots) % kSlots;
    for (std::int64_t first = frames.begin + skipped * length; first < frames.end;
         first += kSlots * length) {
      visit(Range{first, std::min(frames.end, first + length)});
    }
  }
};

/// Calls process(clips, threads) for work that needs `bytes` of state for each clip. With enough
/// clips each thread takes whole ones, which stay in its cache; otherwise all threads share a few.
template <class Process>
void for_clip_groups(std::int64_t clips, int slots, std::int64_t bytes, int threads,
                     const Process& process) {
  if (threads == 1 || slots == 1 || clips >= 4 * threads) {
    parallel_for(clips, threads, [&](std::int64_t clip) { process(Range{clip, clip + 1}, 1); });
    return;
  }
  constexpr std::int64_t kSharedBytes = 32 << 20;
  const std::int64_t group = std::max<std::int64_t>(1, kSharedBytes / bytes);
  for (std::int64_t first = 0; first < clips; first += group) {
    process(Range{first, std::min(clips, first + group)}, threads);
  }
}

}  // namespace hopsize::cpu
