#pragma once

// The steps of the transforms within a frame that are not passes along a row.

#include "base/system.hpp"
#include "cpu/simd/butterfly.hpp"
#include "cpu/simd/math.hpp"
#include "cpu/simd/transpose.hpp"

HOPSIZE_SIMD_BEGIN

/// Calls output(j, v) for each j < kLanes, where lane l of v is from[l * stride + j].
template <class T, class Output>
HWY_INLINE void transpose_square(const T* from, std::ptrdiff_t stride, const Output& output) {
  HWY_UNROLL(4)
  for (int first = 0; first < kLanes<T>; first += kBlock<T>) {
    transpose<T>([&](int lane) HOPSIZE_LAMBDA { return from + lane * stride + first; },
                 [&](int j, Vector<T> values) HOPSIZE_LAMBDA { output(first + j, values); });
  }
}

template <class T>
HWY_INLINE void copy_transposed(const T* from, T* to) {
  transpose_square(from, kLanes<T>, [&](int j, Vector<T> values) HOPSIZE_LAMBDA {
    store(values, to + j * kLanes<T>);
  });
}

/// The twiddles of bin k, from a block's factors.
template <class T>
HWY_INLINE Complex<T> twiddles_of(const T* factors, int k) {
  return load_complex(factors, kLanes<T> + k - 1);
}

/// A butterfly's first rows each start one of its parts, and so lie evenly apart in it.
template <class T>
HWY_INLINE void step_among(int row, Prefetcher* upcoming) {
  if (row < steps_in_block(kLanes<T>) && upcoming != nullptr) {
    upcoming->step();
  }
}

/// Calls aside(pair) for each pair of columns, spread among the butterflies' steps.
template <class T, class Aside>
HWY_INLINE void transform_blocks(const T* samples, const BlockPass<T>& blocks, const Aside& aside) {
  constexpr std::ptrdiff_t kSide = kLanes<T>;
  BlockPass<T> pass = blocks;
  for (std::ptrdiff_t next = 0; next < pass.columns; next += kSide) {
    const std::ptrdiff_t first = std::min(next, pass.columns - kSide);
    HWY_ALIGN T re[kSide * kSide];
    HWY_ALIGN T im[kSide * kSide];
    butterfly<T, 2 * kSide, ButterflyKind::real_forward>(
        [&](int j) HOPSIZE_LAMBDA {
          step_among<T>(j, pass.upcoming);
          if (j < kSide / 2) {
            aside(first / 2 + j);
          }
          const Vector<T> sample = load(samples + first + j * pass.columns);
          return Complex<T>{hn::Mul(sample, load(pass.factors + j * kSide)), zero<T>()};
        },
        [&](int k, const Complex<T>& bin) HOPSIZE_LAMBDA {
          if (k == 0) {
            store(bin.re, pass.first_row + first);
            return;
          }
          const Complex<T> turned = times(bin, twiddles_of(pass.factors, k));
          store(turned.re, re + (k - 1) * kSide);
          store(turned.im, im + (k - 1) * kSide);
        });
    copy_transposed(re, pass.rows.re + first * kSide);
    copy_transposed(im, pass.rows.im + first * kSide);
    pass.factors += 4 * kSide * kSide;
  }
}

template <class T>
void inverse_blocks(const BlockPass<T>& blocks, T* sums) {
  constexpr std::ptrdiff_t kSide = kLanes<T>;
  BlockPass<T> pass = blocks;
  for (std::ptrdiff_t next = 0; next < pass.columns; next += kSide) {
    const std::ptrdiff_t first = std::min(next, pass.columns - kSide);
    HWY_ALIGN T re[kSide * kSide];
    HWY_ALIGN T im[kSide * kSide];
    copy_transposed(pass.rows.re + first * kSide, re);
    copy_transposed(pass.rows.im + first * kSide, im);
    butterfly<T, 2 * kSide, ButterflyKind::real_inverse>(
        [&](int k) HOPSIZE_LAMBDA {
          if (k == 0) {
            return Complex<T>{load(pass.first_row + first), zero<T>()};
          }
          const Complex<T> bin{load(re + (k - 1) * kSide), load(im + (k - 1) * kSide)};
          return times(bin, twiddles_of(pass.factors, k));
        },
        [&](int j, const Complex<T>& sample) HOPSIZE_LAMBDA {
          step_among<T>(j, pass.upcoming);
          T* sum = sums + first + j * pass.columns;
          store(hn::MulAdd(sample.re, load(pass.factors + j * kSide), load(sum)), sum);
        });
    pass.factors += 4 * kSide * kSide;
  }
}

/// Calls visit(place, bin, mirrored) for the two vectors of the rows that hold a run of bins, with
/// the lowest bin of each.
template <class T, class Visit>
HWY_INLINE void visit_fold(std::ptrdiff_t columns, std::ptrdiff_t run, const Visit& visit) {
  visit((columns - 1 - run) * kLanes<T>, (2 * run + 1) * kLanes<T>, true);
  visit(run * kLanes<T>, 2 * run * kLanes<T> + 1, false);
}

template <class T, class Visit>
HWY_INLINE void for_each_fold(std::ptrdiff_t columns, const Visit& visit) {
  for (std::ptrdiff_t run = 0; run < columns / 2; ++run) {
    visit_fold<T>(columns, run, visit);
  }
}

template <class T>
HWY_INLINE Complex<T> mirror_image(const Complex<T>& bins) {
  return {hn::Reverse(Tag<T>(), bins.re), hn::Neg(hn::Reverse(Tag<T>(), bins.im))};
}

template <class T>
void unfold(const Split<T>& folded, int columns, T* bins) {
  const Split<T> rows = folded;
  for_each_fold<T>(columns, [&](auto place, auto bin, bool mirrored) HOPSIZE_LAMBDA {
    Complex<T> values{load(rows.re + place), load(rows.im + place)};
    values = mirrored ? mirror_image(values) : values;
    hn::StoreInterleaved2(values.re, values.im, Tag<T>(), bins + 2 * bin);
  });
}

template <class T>
HWY_INLINE void unfold_run(const FoldedPowers<T>& frame, int columns, std::ptrdiff_t run,
                           bool roots) {
  visit_fold<T>(columns, run, [&](auto place, auto bin, bool mirrored) HOPSIZE_LAMBDA {
    Vector<T> values = hn::Add(load(frame.powers + place), splat(frame.epsilon));
    values = roots ? square_root(values) : values;
    store(mirrored ? hn::Reverse(Tag<T>(), values) : values, frame.bins + bin);
  });
}

template <class T>
void unfold_powers(const FoldedPowers<T>& folded, int columns, bool roots) {
  const FoldedPowers<T> frame = folded;
  for (int run = 0; run < columns / 2; ++run) {
    unfold_run(frame, columns, run, roots);
  }
}

template <class T>
void forward_blocks(const T* samples, const BlockPass<T>& blocks) {
  transform_blocks(samples, blocks, [](std::ptrdiff_t /*run*/) {});
}

template <class T>
void forward_blocks_beside_roots(const T* samples, const BlockPass<T>& blocks,
                                 const FoldedPowers<T>& earlier) {
  const FoldedPowers<T> frame = earlier;
  const int columns = blocks.columns;
  transform_blocks(samples, blocks, [&](std::ptrdiff_t run) HOPSIZE_LAMBDA {
    unfold_run(frame, columns, run, true);
  });
}

template <class T>
void forward_blocks_beside_prefetches(const T* samples, const BlockPass<T>& blocks, const T* bins) {
  transform_blocks(samples, blocks, [&](std::ptrdiff_t run) HOPSIZE_LAMBDA {
    constexpr std::ptrdiff_t kLine = 64 / sizeof(T);
    for (std::ptrdiff_t at = 0; at < 4 * kLanes<T>; at += kLine) {
      HOPSIZE_PREFETCH_TO_L2(bins + 4 * kLanes<T> * run + at);
    }
  });
}

template <class T>
void fold(const T* bins, int columns, const Split<T>& folded) {
  const Split<T> rows = folded;
  for_each_fold<T>(columns, [&](auto place, auto bin, bool mirrored) HOPSIZE_LAMBDA {
    Complex<T> values = load_pairs(bins + 2 * bin);
    values = mirrored ? mirror_image(values) : values;
    store(values.re, rows.re + place);
    store(values.im, rows.im + place);
  });
}

template <class T>
void unfold_squares(T* tile, int columns) {
  constexpr std::ptrdiff_t kSide = kLanes<T>;
  for (int j = 0; j < columns / 2; ++j, tile += 2 * kSide * kSide) {
    Vector<T> bins[kSide];
    const auto keep = [&](int index, Vector<T> values) HOPSIZE_LAMBDA { bins[index] = values; };
    transpose_square(tile + kSide, kSide, keep);
    for (int index = 0; index < kSide; ++index) {
      store(bins[index], tile + (1 + index) * kSide);
    }
    transpose_square(tile + (kSide + 1) * kSide, kSide, keep);
    for (int index = 0; index < kSide - 1; ++index) {
      store(bins[index], tile + (2 * kSide - 1 - index) * kSide);
    }
  }
}

template <class T>
HWY_INLINE Complex<T> load_values(const Split<T>& from, std::ptrdiff_t first) {
  if (from.im != nullptr) {
    return {load(from.re + first), load(from.im + first)};
  }
  return load_pairs(from.re + 2 * first);
}

template <class T>
void modulate_parts(const Split<T>& source, const T* factors, int count, const Split<T>& target) {
  const Split<T> from = source;
  const Split<T> to = target;
  for (std::ptrdiff_t index = 0; index < count; ++index) {
    const Complex<T> x = load_values(from, index * kLanes<T>);
    const Complex<T> first = load_complex(factors, 2 * index);
    const Complex<T> second = load_complex(factors, 2 * index + 1);
    store(hn::MulAdd(x.re, first.re, hn::Mul(x.im, second.re)), to.re + index * to.stride);
    store(hn::MulAdd(x.re, first.im, hn::Mul(x.im, second.im)), to.im + index * to.stride);
  }
}

template <class T>
void modulate_mirrored(const Split<T>& source, int last, const T* factors, int count,
                       const Split<T>& target) {
  const Split<T> from = source;
  const Split<T> to = target;
  for (std::ptrdiff_t index = 0; index < count; ++index) {
    const Complex<T> own =
        times(load_values(from, index * kLanes<T>), load_complex(factors, 2 * index));
    const Complex<T> other =
        times(mirror_image(load_values(from, last + 1 - (index + 1) * kLanes<T>)),
              load_complex(factors, 2 * index + 1));
    store(hn::Add(own.re, other.re), to.re + index * to.stride);
    store(hn::Add(own.im, other.im), to.im + index * to.stride);
  }
}

template <class T>
void filter_squares(const Split<T>& row, const T* factors, int count) {
  constexpr std::ptrdiff_t kSide = kLanes<T>;
  for (std::ptrdiff_t first = 0; first < count; first += kSide, factors += 4 * kSide * kSide) {
    HWY_ALIGN T re[kSide * kSide];
    HWY_ALIGN T im[kSide * kSide];
    const auto keep = [&](int index, const Complex<T>& value) HOPSIZE_LAMBDA {
      store(value.re, re + index * kSide);
      store(value.im, im + index * kSide);
    };
    copy_transposed(row.re + first * kSide, re);
    copy_transposed(row.im + first * kSide, im);
    butterfly<T, kSide, ButterflyKind::complex>(
        [&](int j) HOPSIZE_LAMBDA {
          const Complex<T> value{load(re + j * kSide), load(im + j * kSide)};
          return j == 0 ? value : times(value, load_complex(factors, j));
        },
        [&](int k, const Complex<T>& bin)
            HOPSIZE_LAMBDA { keep(k, times(bin, load_complex(factors, kSide + k))); });
    // With the parts swapped, the same steps are their own inverses.
    butterfly<T, kSide, ButterflyKind::complex>(
        [&](int k) HOPSIZE_LAMBDA {
          return Complex<T>{load(im + k * kSide), load(re + k * kSide)};
        },
        [&](int j, const Complex<T>& value) HOPSIZE_LAMBDA {
          const Complex<T> turned = j == 0 ? value : times(value, load_complex(factors, j));
          keep(j, {turned.im, turned.re});
        });
    copy_transposed(re, row.re + first * kSide);
    copy_transposed(im, row.im + first * kSide);
  }
}

template <class T>
std::optional<InFrameLoops<T>> make_in_frame_loops() {
  if constexpr (kHasWideFloats<T>) {
    return {{forward_blocks<T>, forward_blocks_beside_roots<T>, forward_blocks_beside_prefetches<T>,
             inverse_blocks<T>, unfold<T>, fold<T>, unfold_powers<T>, unfold_squares<T>}};
  } else {
    return {};
  }
}

HOPSIZE_SIMD_END
