#pragma once

// Between tiles and arrays that keep each frame's values together.

#include <algorithm>
#include <array>
#include <cstdint>

#include "cpu/simd/vector.hpp"

HOPSIZE_SIMD_BEGIN

/// The scalars in 128 bits, inside which shuffles are cheap on every target.
template <class T>
inline constexpr int kBlock = std::min<int>(kLanes<T>, 16 / sizeof(T));

#if HOPSIZE_HAS_VECTORS
/// A vector whose block b is at source(lane + b * kBlock).
template <class D, class Source>
HWY_INLINE hn::Vec<D> load_blocks(D tag, const Source& source, int lane) {
  constexpr int kCount = hn::MaxLanes(D());
  if constexpr (kCount == kBlock<hn::TFromD<D>>) {
    return hn::LoadU(tag, source(lane));
  } else {
    const hn::Half<D> half;
    return hn::Combine(tag, load_blocks(half, source, lane + kCount / 2),
                       load_blocks(half, source, lane));
  }
}

/// Calls output(j, v) for each j < kBlock, where lane l of v is source(l)[j].
template <class T, class D = Tag<T>, class Source, class Output>
HWY_INLINE void transpose(const Source& source, const Output& output) {
  const D tag;
  const auto a = load_blocks(tag, source, 0);
  const auto b = load_blocks(tag, source, 1);
  if constexpr (kBlock<T> == 2) {
    output(0, hn::InterleaveLower(tag, a, b));
    output(1, hn::InterleaveUpper(tag, a, b));
  } else {
    const auto c = load_blocks(tag, source, 2);
    const auto d = load_blocks(tag, source, 3);
    const auto low_ac = hn::InterleaveLower(tag, a, c);
    const auto low_bd = hn::InterleaveLower(tag, b, d);
    const auto high_ac = hn::InterleaveUpper(tag, a, c);
    const auto high_bd = hn::InterleaveUpper(tag, b, d);
    output(0, hn::InterleaveLower(tag, low_ac, low_bd));
    output(1, hn::InterleaveUpper(tag, low_ac, low_bd));
    output(2, hn::InterleaveLower(tag, high_ac, high_bd));
    output(3, hn::InterleaveUpper(tag, high_ac, high_bd));
  }
}
#else
template <class T, class D = Tag<T>, class Source, class Output>
HWY_INLINE void transpose(const Source& source, const Output& output) {
  output(0, load(source(0)));
}
#endif

/// A group that reaches outside the sources.
template <class T>
HWY_NOINLINE void gather_edge(const T* const* sources, int count, int first, T* tile) {
  for (int index = first; index < first + kGroup; ++index, tile += kLanes<T>) {
    if (index < 0 || index >= count) {
      store(zero<T>(), tile);
      continue;
    }
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      tile[lane] = sources[lane][index];
    }
  }
}

/// How far each lane's source lies past the one before, or 0 unless all lie so and overlap.
template <class T>
int overlapping_hop(const T* const* sources, int count) {
  const auto gap = [&](int lane) {
    return reinterpret_cast<std::uintptr_t>(sources[lane]) -
           reinterpret_cast<std::uintptr_t>(sources[lane - 1]);
  };
  if (kLanes<T> < 2 * kGroup || gap(1) >= count * sizeof(T)) {
    return 0;
  }
  for (int lane = 2; lane < kLanes<T>; ++lane) {
    if (gap(lane) != gap(1)) {
      return 0;
    }
  }
  return static_cast<int>(gap(1) / sizeof(T));
}

template <class T>
void gather(const T* const* sources, int count, int offset, TileRows rows, T* tile) {
  const Tag<T> tag;
  const hn::RebindToSigned<Tag<T>> index_tag;
  const auto next_lane =
      hn::IndicesFromVec(tag, hn::And(hn::Iota(index_tag, 1), hn::Set(index_tag, kLanes<T> - 1)));
  const auto all_but_last = hn::FirstN(tag, kLanes<T> - 1);
  // In registers, where the stores cannot change them.
  const T* starts[kLanes<T>];
  std::copy_n(sources, kLanes<T>, starts);
  // The next lane had the same samples a hop earlier, and moving them over beats a transposition.
  const int hop = overlapping_hop(sources, count);
  const bool moves = hop >= kGroup && (rows.count == 1 || hop % rows.width == 0);
  const std::ptrdiff_t back = rows.count == 1 ? hop * kLanes<T> : hop / rows.width * rows.stride;
  const std::ptrdiff_t inside = count - kGroup + 1;
  const std::ptrdiff_t first_moved = moves ? std::min<std::ptrdiff_t>(hop, inside) : inside;

  for (std::ptrdiff_t row = 0; row < rows.count; ++row) {
    std::ptrdiff_t at = row * rows.width - offset;
    const std::ptrdiff_t end = at + rows.width;
    T* to = tile + row * rows.stride;
    const auto fill_before = [&](std::ptrdiff_t limit, const auto& fill_group) HOPSIZE_LAMBDA {
      for (; at < std::min(limit, end); at += kGroup, to += kGroup * kLanes<T>) {
        fill_group();
      }
    };
    const auto at_edge = [&]() HOPSIZE_LAMBDA {
      gather_edge(sources, count, static_cast<int>(at), to);
    };
    fill_before(0, at_edge);
    fill_before(first_moved, [&]() HOPSIZE_LAMBDA {
      for (std::ptrdiff_t part = 0; part < kGroup; part += kBlock<T>) {
        transpose<T>([&](int lane) HOPSIZE_LAMBDA { return starts[lane] + at + part; },
                     [&](int j, Vector<T> values)
                         HOPSIZE_LAMBDA { store(values, to + (part + j) * kLanes<T>); });
      }
    });
    fill_before(inside, [&]() HOPSIZE_LAMBDA {
      for (int j = 0; j < kGroup; ++j) {
        const Vector<T> moved = hn::TableLookupLanes(load(to - back + j * kLanes<T>), next_lane);
        store(hn::IfThenElse(all_but_last, moved, splat(starts[kLanes<T> - 1][at + j])),
              to + j * kLanes<T>);
      }
    });
    fill_before(end, at_edge);
  }
}

/// Takes the hops from `first` on, one for each of the tag's lanes, at the phases below `phases`.
/// Past `end`, the last hop comes again.
template <class T, class D>
HWY_INLINE void split_hops(const T* samples, int first, int end, std::ptrdiff_t hop,
                           std::ptrdiff_t phases, std::ptrdiff_t stride, T* rows) {
  const T* starts[hn::MaxLanes(D())];
  for (int lane = 0; lane < std::ssize(starts); ++lane) {
    starts[lane] = samples + std::min(first + lane, end - 1) * hop;
  }
  for (std::ptrdiff_t next = 0; next < phases; next += kBlock<T>) {
    // The last block overlaps the one before it.
    const std::ptrdiff_t phase = std::min(next, phases - kBlock<T>);
    T* const to = rows + phase * stride + first;
    transpose<T, D>([&](int lane) HOPSIZE_LAMBDA { return starts[lane] + phase; },
                    [&](int j, hn::Vec<D> values)
                        HOPSIZE_LAMBDA { hn::StoreU(values, D(), to + j * stride); });
  }
}

template <class T>
void split_phases(const T* samples, int count, int hop, std::ptrdiff_t stride, T* rows) {
  using Narrow = hn::CappedTag<T, kBlock<T>>;
  const int whole = count / hop;
  split_hops<T, Tag<T>>(samples, 0, whole, hop, hop, stride, rows);
  for (int first = kLanes<T>; first < whole; first += kBlock<T>) {
    split_hops<T, Narrow>(samples, first, whole, hop, hop, stride, rows);
  }
  const int last = whole / kBlock<T> * kBlock<T>;
  split_hops<T, Narrow>(samples, last, whole + 1, hop, count % hop, stride, rows);
}

template <class T>
constexpr decltype(Simd<T>::split_phases) phase_splitter() {
  if constexpr (kHasWideFloats<T>) {
    return split_phases<T>;
  } else {
    return nullptr;
  }
}

template <class T>
void scatter(const T* tile, int count, T* const* targets) {
  if (count < kLanes<T>) {
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      for (int index = 0; index < count; ++index) {
        targets[lane][index] = tile[index * kLanes<T> + lane];
      }
    }
    return;
  }
  for (std::ptrdiff_t next = 0; next < count; next += kLanes<T>) {
    // The last square overlaps the one before it.
    const std::ptrdiff_t first = std::min(next, count - kLanes<T>);
    for (int lane = 0; lane < kLanes<T>; lane += kBlock<T>) {
      const T* corner = tile + first * kLanes<T> + lane;
      transpose<T>([&](int index) HOPSIZE_LAMBDA { return corner + index * kLanes<T>; },
                   [&](int j, Vector<T> values)
                       HOPSIZE_LAMBDA { store(values, targets[lane + j] + first); });
    }
  }
}

template <class T>
void load_runs(const T* from, std::ptrdiff_t stride, int count, int parts, T* tile) {
  for (int run = 0; run < count; ++run, from += stride, tile += parts * kLanes<T>) {
    if (parts == 1) {
      store(load(from), tile);
    } else {
      const Complex<T> values = load_pairs(from);
      store(values.re, tile);
      store(values.im, tile + kLanes<T>);
    }
  }
}

template <class T>
void interleave(const T* from, int count, T* to) {
  for (std::ptrdiff_t index = 0; index < count; ++index, to += 2 * kLanes<T>) {
    const Complex<T> values = load_complex(from, index);
    hn::StoreInterleaved2(values.re, values.im, Tag<T>(), to);
  }
}

HOPSIZE_SIMD_END
