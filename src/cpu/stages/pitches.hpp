#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "cpu/pipeline.hpp"
#include "cpu/stages/unit_norm.hpp"

namespace hopsize::cpu {

/// The slot of a peak at this bin, given its value and its neighbours'.
template <class T>
std::array<T, 2> pitch_slot(const stage::Pitches& pitches, int bin, T left, T own, T right) {
  const T curve = right + left - 2 * own;
  const T slope = (right - left) / 2;
  const T shift = std::abs(slope) < std::abs(curve) ? -slope / curve : 0;
  const double note = pitches.notes * std::log2(bin + double{shift}) + pitches.offset;
  const int cell = static_cast<int>((note - std::floor(note)) * pitches.cells);
  return {own + slope * shift / 2, static_cast<T>(std::min(cell, pitches.cells - 1))};
}

template <class T>
void add(Pipeline<T>& pipeline, const stage::Pitches& pitches, const Values& /*input*/) {
  const int count = 2 * pitches.slots();
  const auto apply = [&pitches, count, lanes = pipeline.simd.lanes](Work<T>& work) {
    std::array<T, kMaxLanes> floors = largest_in_lanes(work.values, lanes);
    for (T& floor : floors) {
      floor =
          pitches.floor ? static_cast<T>(*pitches.floor) : floor * static_cast<T>(pitches.share);
    }
    std::fill_n(work.buffer, count * lanes, 0);
    const int used = work.tile.used_lanes();
    for (int bin = pitches.first_bin; bin < pitches.end_bin; ++bin) {
      const T* row = work.values.data + bin * lanes;
      T* const slot = work.buffer + (bin - pitches.first_bin) / 2 * 2 * lanes;
      for (int lane = 0; lane < used; ++lane) {
        const T own = row[lane];
        if (own > floors[lane] && own > row[lane - lanes] && own >= row[lane + lanes]) {
          const auto [height, cell] =
              pitch_slot(pitches, bin, row[lane - lanes], own, row[lane + lanes]);
          slot[lane] = height;
          slot[lane + lanes] = cell;
        }
      }
    }
    work.values = {work.buffer, count};
  };
  pipeline.then({apply, count});
}

/// The input is dense.
template <class T>
void add(Pipeline<T>& pipeline, const stage::CountPitches& /*stage*/, const Values& /*input*/) {
  using stage::CountPitches;
  pipeline.run_job = [](const Job& job) {
    const std::int64_t slots = job.input.shape[1];
    parallel_for(job.out->shape[1], thread_count(slots, job.how.threads), [&](std::int64_t block) {
      const stage::Tally tally = job.tally;
      const int least = std::max(tally.least_key, 1);
      auto* const counts = element<float>(*job.out, 0, block, 0);
      std::fill_n(counts, CountPitches::kBuckets, 0);
      const std::int64_t first = block * CountPitches::kBlock;
      const T* slot = element<T>(job.input, 0, first, 0);
      const T* const end = slot + 2 * std::min<std::int64_t>(CountPitches::kBlock, slots - first);
      for (; slot < end; slot += 2) {
        if (const int key = std::bit_cast<int>(static_cast<float>(slot[0])); key >= least) {
          const int bucket = tally.first_cell ? static_cast<int>(slot[1]) - *tally.first_cell
                                              : (key - tally.least_key) >> tally.shift;
          if (bucket >= 0 && bucket < CountPitches::kBuckets) {
            ++counts[bucket];
          }
        }
      }
    });
  };
}

}  // namespace hopsize::cpu
