#pragma once

#include <algorithm>
#include <limits>

#include "cpu/simd/vector.hpp"

HOPSIZE_SIMD_BEGIN

template <class T>
void inner_product(const T* x, const T* y, int count, T* sum) {
  // Short sums are accurate, and do not wait for each other.
  constexpr int kRun = 32;
  Vector<T> total = zero<T>();
  for (int first = 0; first < count; first += kRun) {
    Vector<T> run = zero<T>();
    for (std::ptrdiff_t index = first; index < std::min(first + kRun, count); ++index) {
      run = hn::MulAdd(load(x + index * kLanes<T>), load(y + index * kLanes<T>), run);
    }
    total = hn::Add(total, run);
  }
  store(total, sum);
}

template <class T>
void squared_gaps(const T* frequencies, int count, const T* center, T* tile) {
  const Vector<T> middle = load(center);
  for (std::ptrdiff_t index = 0; index < count; ++index) {
    const Vector<T> gap = hn::Sub(splat(frequencies[index]), middle);
    store(hn::Mul(gap, gap), tile + index * kLanes<T>);
  }
}

template <class T>
void count_sums_below(const T* tile, int count, const T* limit, T* found) {
  constexpr int kRun = 32;
  Vector<T> left = load(limit);
  Vector<T> below = zero<T>();
  for (int first = 0; first < count; first += kRun) {
    Vector<T> run = zero<T>();
    Vector<T> own = zero<T>();
    for (std::ptrdiff_t index = first; index < std::min(first + kRun, count); ++index) {
      run = hn::Add(run, load(tile + index * kLanes<T>));
      own = hn::Add(own, hn::IfThenElseZero(hn::Lt(run, left), splat<T>(1)));
    }
    left = hn::Sub(left, run);
    below = hn::Add(below, own);
  }
  store(below, found);
}

template <class T>
void mean_of_ends(const T* tile, int count, int ends, bool largest, T* room, T* mean) {
  const T sign = largest ? 1 : -1;
  std::fill_n(room, ends * kLanes<T>, -std::numeric_limits<T>::infinity());
  for (std::ptrdiff_t index = 0; index < count; ++index) {
    Vector<T> x = hn::Mul(load(tile + index * kLanes<T>), splat(sign));
    for (T* place = room; place < room + ends * kLanes<T>; place += kLanes<T>) {
      const Vector<T> held = load(place);
      store(at_least(x, held), place);
      x = at_most(x, held);
    }
  }
  Vector<T> sum = zero<T>();
  for (std::ptrdiff_t index = 0; index < ends; ++index) {
    sum = hn::Add(sum, load(room + index * kLanes<T>));
  }
  store(hn::Div(sum, splat(sign * static_cast<T>(ends))), mean);
}

template <class T>
void count_crossings(const T* tile, int count, T limit, T* found) {
  Vector<T> crossings = zero<T>();
  auto was_below = hn::Lt(load(tile), splat(limit));
  for (std::ptrdiff_t index = 1; index < count; ++index) {
    const auto is_below = hn::Lt(load(tile + index * kLanes<T>), splat(limit));
    crossings = hn::Add(crossings, hn::IfThenElseZero(hn::Xor(is_below, was_below), splat<T>(1)));
    was_below = is_below;
  }
  store(crossings, found);
}

template <class T>
DescriptorLoops<T> make_descriptor_loops() {
  return {inner_product<T>, squared_gaps<T>, count_sums_below<T>, mean_of_ends<T>,
          count_crossings<T>};
}

HOPSIZE_SIMD_END
