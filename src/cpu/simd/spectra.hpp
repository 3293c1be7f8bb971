#pragma once

// The steps on bins and on what is made of them.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

#include "base/system.hpp"
#include "cpu/simd/frames.hpp"
#include "cpu/simd/math.hpp"

HOPSIZE_SIMD_BEGIN

template <class T, bool kByLane>
void modulate(const Split<T>& source, const T* factors, int count, const Split<T>& target) {
  const Split<T> from = source;
  const Split<T> to = target;
  for (std::ptrdiff_t index = 0; index < count; ++index) {
    const Complex<T> value{load(from.re + index * from.stride),
                           from.im == nullptr ? zero<T>() : load(from.im + index * from.stride)};
    const Complex<T> product =
        kByLane ? times(value, load_complex(factors, index)) : times(value, factors + 2 * index);
    store(product.re, to.re + index * to.stride);
    if (to.im != nullptr) {
      store(product.im, to.im + index * to.stride);
    }
  }
}

template <class T>
void collect(const Split<T>& source, const int* offsets, const T* signs, int count,
             const Split<T>& target) {
  const Split<T> bins = source;
  const Split<T> row = target;
  for (int index = 0; index < count; ++index) {
    const int offset = offsets[index];
    store(load(bins.re + offset), row.re + index * kLanes<T>);
    store(hn::Mul(load(bins.im + offset), splat(signs[index])), row.im + index * kLanes<T>);
  }
}

/// One vector's bins whose angle is at least `smallest`, by the standard library.
template <class T>
HWY_NOINLINE void exact_polar(const T* magnitudes, const T* phases, PolarForm form, T smallest,
                              T* bins) {
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    if (!(std::abs(phases[lane]) < smallest)) {
      const T magnitude = form.is_logarithmic ? std::exp(magnitudes[lane]) : magnitudes[lane];
      bins[form.gives_pairs ? 2 * lane : lane] = magnitude * std::cos(phases[lane]);
      bins[form.gives_pairs ? 2 * lane + 1 : kLanes<T> + lane] = magnitude * std::sin(phases[lane]);
    }
  }
}

/// Returns whether every angle was small enough.
template <bool kLogarithmic, bool kPairs>
bool quick_polar(const float* magnitudes, const float* phases, int count, const PolarForm form,
                 float* bins) {
  constexpr std::ptrdiff_t kWidth = kLanes<float>;
  Vector<float> widest = zero<float>();
  HWY_UNROLL(2)
  for (std::ptrdiff_t at = 0; at < count * kWidth; at += kWidth) {
    const Vector<float> phase = load(phases + at);
    const Complex<float> bin =
        polar(kLogarithmic ? exp(load(magnitudes + at)) : load(magnitudes + at), phase);
    if constexpr (kPairs) {
      HOPSIZE_PREFETCH(magnitudes + form.magnitudes_ahead + at);
      HOPSIZE_PREFETCH(phases + form.phases_ahead + at);
      hn::StoreInterleaved2(bin.re, bin.im, Tag<float>(), bins + 2 * at);
    } else {
      store(bin.re, bins + 2 * at);
      store(bin.im, bins + 2 * at + kWidth);
    }
    widest = at_least(widest, hn::Abs(phase));
  }
  return hn::AllTrue(Tag<float>(), hn::Lt(widest, splat(kLargestAngle)));
}

template <class T>
void from_polar(const T* magnitudes, const T* phases, int count, PolarForm form, T* bins) {
  T smallest = 0;
  if constexpr (std::is_same_v<T, float>) {
    constexpr std::array kLoops = {quick_polar<false, false>, quick_polar<true, false>,
                                   quick_polar<false, true>, quick_polar<true, true>};
    if (kLoops[(form.is_logarithmic ? 1 : 0) + (form.gives_pairs ? 2 : 0)](magnitudes, phases,
                                                                           count, form, bins)) {
      return;
    }
    smallest = kLargestAngle;
  }
  for (std::ptrdiff_t at = 0; at < count * kLanes<T>; at += kLanes<T>) {
    exact_polar(magnitudes + at, phases + at, form, smallest, bins + 2 * at);
  }
}

template <class T>
void squared_magnitude(const Split<T>& source, int count, T* power) {
  const Split<T> bins = source;
  for (int k = 0; k < count; ++k) {
    store(norm<T>({load(bins.re + k * bins.stride), load(bins.im + k * bins.stride)}),
          power + k * kLanes<T>);
  }
}

template <class T>
void scale_bins(T* bins, int count, const T* gains, const T* raised, const T* power, T epsilon) {
  for (std::ptrdiff_t at = 0; at < count * kLanes<T>; at += kLanes<T>) {
    Vector<T> factor = load(gains + at);
    if (raised != nullptr) {
      const Vector<T> base = hn::Add(load(power + at), splat(epsilon));
      factor = hn::IfThenZeroElse(hn::Lt(base, splat(std::numeric_limits<T>::min())),
                                  hn::Mul(factor, hn::Div(load(raised + at), base)));
    }
    for (T* part : {bins + 2 * at, bins + 2 * at + kLanes<T>}) {
      store(hn::Mul(load(part), factor), part);
    }
  }
}

template <class T>
void raise(T* tile, int count, T epsilon, double exponent) {
  const auto apply = [=](const auto& function) HOPSIZE_LAMBDA {
    for (T* values = tile; values < tile + count * kLanes<T>; values += kLanes<T>) {
      store(function(hn::Add(load(values), splat(epsilon))), values);
    }
  };
  if (exponent == 1) {
    apply([](Vector<T> x) HOPSIZE_LAMBDA { return x; });
  } else if (exponent == 0.5) {
    apply([](Vector<T> x) HOPSIZE_LAMBDA { return square_root(x); });
  } else if constexpr (std::is_same_v<T, float>) {
    apply([split = SplitConstant(exponent)](Vector<T> x) HOPSIZE_LAMBDA { return pow(x, split); });
  } else {
    for (int index = 0; index < count * kLanes<T>; ++index) {
      tile[index] = std::pow(tile[index] + epsilon, exponent);
    }
  }
}

template <class T>
HWY_INLINE void store_result(Vector<T> values, std::ptrdiff_t index, T* tile, Outlet<T> outlet) {
  store(values, tile + index * kLanes<T>);
  if (outlet.first != nullptr) {
    T* place = outlet.first + index * outlet.stride;
    HOPSIZE_PREFETCH(place + 2 * kLanes<T> - 1);
    store(values, place);
  }
}

template <class T, class Output>
HWY_INLINE void weigh_together(const T* tile, const Band* bands, const T* weights,
                               const Output& output) {
  const T* values[kBandsTogether];
  Vector<T> totals[kBandsTogether];
  for (int band = 0; band < kBandsTogether; ++band) {
    values[band] = tile + bands[band].first * kLanes<T>;
    totals[band] = zero<T>();
  }
  const std::ptrdiff_t end = bands->count * kLanes<T>;
  for (std::ptrdiff_t at = 0; at < end; at += kLanes<T>, weights += kBandsTogether) {
    for (int band = 0; band < kBandsTogether; ++band) {
      totals[band] = hn::MulAdd(load(values[band] + at), splat(weights[band]), totals[band]);
    }
  }
  for (int band = 0; band < kBandsTogether; ++band) {
    output(band, totals[band]);
  }
}

template <class T>
void weigh(const T* tile, const Band* bands, int count, const T* weights, T* sums,
           Outlet<T> outlet) {
  for (int index = 0; index < count; ++index) {
    const Band band = bands[index];
    if (band.leads_group) {
      weigh_together(tile, bands + index, weights, [&](int member, Vector<T> sum) HOPSIZE_LAMBDA {
        store_result(sum, index + member, sums, outlet);
      });
      weights += kBandsTogether * band.count;
      index += kBandsTogether - 1;
      continue;
    }
    const T* values = tile + band.first * kLanes<T>;
    const auto add = [=](int tap, Vector<T> sum) HOPSIZE_LAMBDA {
      return hn::MulAdd(load(values + tap * kLanes<T>), splat(weights[tap]), sum);
    };
    Vector<T> sum = zero<T>();
    if (band.count > 16) {
      sum = pairwise_sum<T>(0, band.count, add);
    } else {
      for (int tap = 0; tap < band.count; ++tap) {
        sum = add(tap, sum);
      }
    }
    store_result(sum, index, sums, outlet);
    weights += band.count;
  }
}

template <class T, bool kSubnormal>
T logarithm_of(T* tile, int count, const LogTerms<T> terms, Outlet<T> outlet) {
  Vector<T> largest = splat(-std::numeric_limits<T>::infinity());
  HWY_UNROLL(2)
  for (int index = 0; index < count; ++index) {
    const Vector<T> x =
        at_least(hn::Add(load(tile + index * kLanes<T>), splat(terms.epsilon)), splat(terms.floor));
    const Vector<T> y = hn::MulAdd(log2<T, kSubnormal>(x), splat(terms.scale), splat(terms.offset));
    store_result(y, index, tile, outlet);
    largest = at_least(largest, y);
  }
  return hn::GetLane(hn::MaxOfLanes(Tag<T>(), largest));
}

template <class T>
T logarithm(T* tile, int count, const LogTerms<T>& terms, Outlet<T> outlet) {
  return terms.floor < std::numeric_limits<T>::min()
             ? logarithm_of<T, true>(tile, count, terms, outlet)
             : logarithm_of<T, false>(tile, count, terms, outlet);
}

template <class T>
T largest(const T* tile, int count) {
  Vector<T> most = splat(-std::numeric_limits<T>::infinity());
  for (int index = 0; index < count; ++index) {
    most = at_least(most, load(tile + index * kLanes<T>));
  }
  return hn::GetLane(hn::MaxOfLanes(Tag<T>(), most));
}

template <class T>
void clamp(T* x, std::int64_t count, T shift, T lowest) {
  std::int64_t index = 0;
  HWY_UNROLL(4)
  for (; index + kLanes<T> <= count; index += kLanes<T>) {
    store(at_least(hn::Add(load(x + index), splat(shift)), splat(lowest)), x + index);
  }
  for (; index < count; ++index) {
    x[index] = std::max(x[index] + shift, lowest);
  }
}

template <class T>
void standardize(T* x, const Block& shape, bool by_row, const T* means, const T* scales) {
  const Block block = shape;
  for (std::int64_t row = 0; row < block.rows; ++row, x += block.to_stride) {
    std::int64_t index = 0;
    for (; index + kLanes<T> <= block.count; index += kLanes<T>) {
      const Vector<T> mean = by_row ? splat(means[row]) : load(means + index);
      const Vector<T> scale = by_row ? splat(scales[row]) : load(scales + index);
      store(hn::Mul(hn::Sub(load(x + index), mean), scale), x + index);
    }
    for (; index < block.count; ++index) {
      x[index] = (x[index] - means[by_row ? row : index]) * scales[by_row ? row : index];
    }
  }
}

template <class T>
void accumulate(const T* tile, int count, int frames, int index, T* sums) {
  const auto valid = hn::FirstN(Tag<T>(), frames);
  HWY_UNROLL(4)
  for (std::ptrdiff_t at = 0; at < count * kLanes<T>; at += kLanes<T>) {
    const Vector<T> value = hn::IfThenElseZero(valid, load(tile + at));
    store(index == 0 ? value : hn::Add(load(sums + at), value), sums + at);
  }
}

/// Welford's update: `squares` sums the squared deviations and cannot go negative.
template <class T>
void update_moments(const T* tile, int count, int frames, int index, T* means, T* squares) {
  const auto valid = hn::FirstN(Tag<T>(), frames);
  const Vector<T> share = splat(1 / static_cast<T>(index + 1));
  for (std::ptrdiff_t at = 0; at < count * kLanes<T>; at += kLanes<T>) {
    const Vector<T> value = load(tile + at);
    const Vector<T> mean = index == 0 ? value : load(means + at);
    const Vector<T> before = index == 0 ? zero<T>() : load(squares + at);
    const Vector<T> deviation = hn::IfThenElseZero(valid, hn::Sub(value, mean));
    const Vector<T> step = hn::Mul(deviation, share);
    store(hn::Add(mean, step), means + at);
    store(hn::MulAdd(deviation, hn::Sub(deviation, step), before), squares + at);
  }
}

HOPSIZE_SIMD_END
