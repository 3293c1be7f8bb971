#pragma once

// The steps on samples: before the forward transform, and after the inverse.

#include <algorithm>

#include "base/system.hpp"
#include "cpu/simd/vector.hpp"

HOPSIZE_SIMD_BEGIN

/// add(index, sum) over [first, first + count), in halves, so that long sums stay accurate.
template <class T, class Add>
Vector<T> pairwise_sum(int first, int count, const Add& add) {
  if (count > 64) {
    const int half = count / 8 * 4;
    return hn::Add(pairwise_sum<T>(first, half, add),
                   pairwise_sum<T>(first + half, count - half, add));
  }
  Vector<T> sums[] = {zero<T>(), zero<T>(), zero<T>(), zero<T>()};
  int index = first;
  for (; index + 4 <= first + count; index += 4) {
    for (int chain = 0; chain < 4; ++chain) {
      sums[chain] = add(index + chain, sums[chain]);
    }
  }
  for (; index < first + count; ++index) {
    sums[0] = add(index, sums[0]);
  }
  return hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
}

/// The difference comes first: it is nearly exact, where the usual form would cancel.
template <class V>
HWY_INLINE V emphasized(V sample, V previous, V complement) {
  return hn::MulAdd(previous, complement, hn::Sub(sample, previous));
}

template <class T>
void preemphasize(const T* x, std::int64_t count, T complement, T* y) {
  std::int64_t index = 0;
  for (; index + kLanes<T> <= count; index += kLanes<T>) {
    store(emphasized(load(x + index + 1), load(x + index), splat(complement)), y + index);
  }
  for (; index < count; ++index) {
    y[index] = hn::GetLane(emphasized(splat(x[index + 1]), splat(x[index]), splat(complement)));
  }
}

/// A frame's mean is origin + offset. Measuring from one of the samples keeps a large constant out
/// of the sums.
template <class T>
struct Mean {
  Vector<T> origin;
  Vector<T> offset;
};

template <class T>
Mean<T> mean_of(const T* tile, int count) {
  const Vector<T> origin = load(tile + count / 2 * kLanes<T>);
  const Vector<T> total = pairwise_sum<T>(0, count, [=](int index, Vector<T> sum) HOPSIZE_LAMBDA {
    return hn::Add(sum, hn::Sub(load(tile + index * kLanes<T>), origin));
  });
  return {origin, hn::Div(total, splat<T>(count))};
}

/// The mean cancels in the difference, whose samples are then still exact.
template <class T>
void preemphasize_frames(T* tile, int count, T complement, bool removes_mean) {
  const Mean<T> mean = removes_mean ? mean_of(tile, count) : Mean<T>{zero<T>(), zero<T>()};
  Vector<T> previous = load(tile);
  for (int index = 0; index < count; ++index, tile += kLanes<T>) {
    const Vector<T> sample = load(tile);
    const Vector<T> centered = hn::Sub(hn::Sub(previous, mean.origin), mean.offset);
    store(hn::MulAdd(centered, splat(complement), hn::Sub(sample, previous)), tile);
    previous = sample;
  }
}

template <class T>
void detrend(T* tile, int count, bool linear) {
  const Mean<T> parts = mean_of(tile, count);
  const Vector<T> mean = parts.offset;
  const auto sample = [=](int index) HOPSIZE_LAMBDA {
    return hn::Sub(load(tile + index * kLanes<T>), parts.origin);
  };
  if (!linear || count == 1) {
    for (int index = 0; index < count; ++index) {
      store(hn::Sub(sample(index), mean), tile + index * kLanes<T>);
    }
    return;
  }
  const T middle = static_cast<T>(count - 1) / 2;
  const auto time = [=](int index) HOPSIZE_LAMBDA { return splat(static_cast<T>(index) - middle); };
  const Vector<T> moment = pairwise_sum<T>(0, count, [=](int index, Vector<T> sum) HOPSIZE_LAMBDA {
    return hn::MulAdd(sample(index), time(index), sum);
  });
  const double n = count;
  const Vector<T> slope = hn::Div(moment, splat<T>(n * (n * n - 1) / 12));
  for (int index = 0; index < count; ++index) {
    store(hn::Sub(hn::NegMulAdd(slope, time(index), sample(index)), mean),
          tile + index * kLanes<T>);
  }
}

template <class T>
void overlap_add(T* tile, int count, int hop, int frames, T* carry) {
  const Tag<T> tag;
  const hn::RebindToSigned<Tag<T>> index_tag;
  const auto lanes_before =
      hn::And(hn::Iota(index_tag, kLanes<T> - 1), hn::Set(index_tag, kLanes<T> - 1));
  const auto rotation = hn::IndicesFromVec(tag, lanes_before);
  const auto first_lane = hn::FirstN(tag, 1);
  for (int index = 0; frames < kLanes<T> && index < count; ++index) {
    T* values = tile + index * kLanes<T>;
    store(hn::IfThenElseZero(hn::FirstN(tag, frames), load(values)), values);
  }
  // Each sum starts in its earliest frame and moves on by a lane for every hop.
  for (int offset = 0; offset < hop; ++offset) {
    int index = offset + (count - 1) / hop * hop;
    index -= index < count ? 0 : hop;
    Vector<T> sum = load(tile + index * kLanes<T>);
    for (index -= hop; index >= 0; index -= hop) {
      const Vector<T> rotated = hn::TableLookupLanes(sum, rotation);
      sum = hn::Add(hn::IfThenElse(first_lane, splat(carry[index]), rotated),
                    load(tile + index * kLanes<T>));
      carry[index] = hn::GetLane(rotated);
    }
    store(sum, tile + offset * kLanes<T>);
  }
}

/// Uses the narrowest vector that holds a hop.
template <class T, int kWidth = kLanes<T>>
void overlap_rows(const T* rows, const Block& channels, std::ptrdiff_t stride, int steps, int hop,
                  T* out) {
  if constexpr (kWidth > 1) {
    if (hop <= kWidth / 2) {
      return overlap_rows<T, kWidth / 2>(rows, channels, stride, steps, hop, out);
    }
  }
  const hn::CappedTag<T, kWidth> tag;
  const Block block = channels;
  const int earlier = static_cast<int>(block.count - 1) / hop;
  const int earliest_taps = static_cast<int>(block.count) - earlier * hop;
  const std::ptrdiff_t diagonal = stride - hop;
  // The stores to many channels keep the processor from running ahead to the next rows by itself.
  const std::ptrdiff_t ahead = (earlier + 4) * stride;
  rows -= earlier * diagonal;
  const auto sum_steps = [&](int terms, int pieces) HOPSIZE_LAMBDA {
    for (int step = 0; step < steps; ++step, rows += stride, out += hop) {
      for (int piece = 0; piece < pieces; ++piece) {
        // The last piece of a long hop overlaps the one before; what a short hop spills is
        // overwritten.
        const int offset = std::max(0, std::min(piece * kWidth, hop - kWidth));
        const auto taps = hn::FirstN(tag, std::clamp(earliest_taps - offset, 0, kWidth));
        const T* first = rows + offset;
        T* to = out + offset;
        HWY_UNROLL(4)
        for (std::int64_t channel = 0; channel < block.rows; ++channel) {
          HOPSIZE_PREFETCH(first + ahead);
          auto sum = hn::IfThenElseZero(taps, hn::LoadU(tag, first));
          for (int later = 1; later <= terms; ++later) {
            sum = hn::Add(sum, hn::LoadU(tag, first + later * diagonal));
          }
          hn::StoreU(sum, tag, to);
          first += block.from_stride;
          to += block.to_stride;
        }
      }
    }
  };
  // Vocoders have two short strides of taps, which then need no inner loops.
  earlier == 1 && hop <= kWidth ? sum_steps(1, 1) : sum_steps(earlier, (hop + kWidth - 1) / kWidth);
}

template <class T, int kTerms>
void convolve_with(const T* x, const Taps<T> taps, const TapPlace<T>* places, int count, T* y) {
  const int last = (taps.count - 1) / kLanes<T>;
  const std::ptrdiff_t run = (last + 1) * kLanes<T>;
  const auto in_reach = hn::FirstN(Tag<T>(), taps.count - last * kLanes<T>);
  for (int index = 0; index < count; ++index) {
    const T* samples = x + places[index].start;
    const T* weights = taps.weights + places[index].row * kTerms * run;
    const Vector<T> fraction = splat(places[index].fraction);
    const auto weight = [=](int vector) HOPSIZE_LAMBDA {
      Vector<T> sum = load(weights + (kTerms - 1) * run + vector * kLanes<T>);
      for (int term = kTerms - 2; term >= 0; --term) {
        sum = hn::MulAdd(sum, fraction, load(weights + term * run + vector * kLanes<T>));
      }
      return sum;
    };
    const auto add = [=](int vector, Vector<T> sum) HOPSIZE_LAMBDA {
      return hn::MulAdd(load(samples + vector * kLanes<T>), weight(vector), sum);
    };
    Vector<T> sum =
        hn::Mul(hn::IfThenElseZero(in_reach, load(samples + last * kLanes<T>)), weight(last));
    if (last > 16) {
      sum = hn::Add(sum, pairwise_sum<T>(0, last, add));
    } else {
      for (int vector = 0; vector < last; ++vector) {
        sum = add(vector, sum);
      }
    }
    y[index] = hn::GetLane(hn::SumOfLanes(Tag<T>(), sum));
  }
}

template <class T>
void convolve(const T* x, const Taps<T>& taps, const TapPlace<T>* places, int count, T* y) {
  (taps.terms == 1 ? convolve_with<T, 1> : convolve_with<T, 4>)(x, taps, places, count, y);
}

template <class T>
void convolve_tile(const T* x, const Taps<T>& taps, const TapPlace<T>* places, int count, T* y) {
  // Several results at once hide the latency of a sum, and short runs keep a long one accurate.
  constexpr int kTogether = kGroup;
  constexpr int kRun = 48;
  for (int first = 0; first < count; first += kTogether) {
    const T* samples[kTogether];
    const T* weights[kTogether];
    Vector<T> totals[kTogether];
    for (int own = 0; own < kTogether; ++own) {
      const TapPlace<T>& place = places[std::min(first + own, count - 1)];
      samples[own] = x + place.start * kLanes<T>;
      weights[own] = taps.weights + place.row * taps.count;
      totals[own] = zero<T>();
    }
    for (std::ptrdiff_t tap = 0; tap < taps.count;) {
      Vector<T> sums[] = {zero<T>(), zero<T>(), zero<T>(), zero<T>()};
      for (const auto end = std::min<std::ptrdiff_t>(tap + kRun, taps.count); tap < end; ++tap) {
        for (int own = 0; own < kTogether; ++own) {
          sums[own] =
              hn::MulAdd(load(samples[own] + tap * kLanes<T>), splat(weights[own][tap]), sums[own]);
        }
      }
      for (int own = 0; own < kTogether; ++own) {
        totals[own] = hn::Add(totals[own], sums[own]);
      }
    }
    for (int own = 0; own < kTogether; ++own) {
      store(totals[own], y + (first + own) * kLanes<T>);
    }
  }
}

HOPSIZE_SIMD_END
