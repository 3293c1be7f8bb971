#pragma once

// Replays a recorded butterfly on vectors.

#include <algorithm>
#include <tuple>
#include <utility>

#include "cpu/simd/vector.hpp"
#include "plan/butterfly.hpp"

HOPSIZE_SIMD_BEGIN

using detail::ButterflyKind;
using detail::ButterflyStep;

template <int kSize, ButterflyKind kKind>
constexpr detail::Butterfly kProgram = detail::make_butterfly(kSize, kKind);

constexpr int slot_count(const detail::Butterfly& program) {
  int count = 0;
  for (const ButterflyStep& step : program) {
    count = std::max(count, step.op == ButterflyStep::Op::load ? 2 * step.target + 2 : 0);
    count = std::max(count, step.target + 1);
  }
  return count;
}

template <class T, const detail::Butterfly& kSteps, int kIndex, class Input, class Output>
HWY_INLINE void replay_step(Vector<T>* slots, const Input& input, const Output& output) {
  constexpr ButterflyStep kStep = kSteps[kIndex];
  if constexpr (kStep.op == ButterflyStep::Op::load) {
    const Complex<T> value = input(kStep.target);
    slots[2 * kStep.target] = value.re;
    slots[2 * kStep.target + 1] = value.im;
  } else if constexpr (kStep.op == ButterflyStep::Op::store) {
    if constexpr (kStep.b == ButterflyStep::kNoSlot) {
      output(kStep.target, Complex<T>{slots[kStep.a], zero<T>()});
    } else {
      output(kStep.target, Complex<T>{slots[kStep.a], slots[kStep.b]});
    }
  } else if constexpr (kStep.op == ButterflyStep::Op::scale) {
    slots[kStep.target] = hn::Mul(slots[kStep.a], splat<T>(kStep.factor));
  } else if constexpr (kStep.factor == 1) {
    slots[kStep.target] = hn::Add(slots[kStep.a], slots[kStep.b]);
  } else if constexpr (kStep.factor == -1) {
    slots[kStep.target] = hn::Sub(slots[kStep.a], slots[kStep.b]);
  } else if constexpr (kStep.factor < 0) {
    // One register then serves a constant and its negative.
    slots[kStep.target] = hn::NegMulAdd(slots[kStep.b], splat<T>(-kStep.factor), slots[kStep.a]);
  } else {
    slots[kStep.target] = hn::MulAdd(slots[kStep.b], splat<T>(kStep.factor), slots[kStep.a]);
  }
}

template <class T, const detail::Butterfly& kSteps, class Input, class Output, int... kIndex>
HWY_INLINE void replay_steps(const Input& input, const Output& output,
                             std::integer_sequence<int, kIndex...> /*steps*/) {
  Vector<T> slots[slot_count(kSteps)];
  // A list, because Clang limits a fold expression to 256 terms.
  std::ignore =
      std::initializer_list<bool>{(replay_step<T, kSteps, kIndex>(slots, input, output), true)...};
}

/// One DFT, which calls input(j) for each value and output(k, value) for each result.
template <class T, int kSize, ButterflyKind kKind, class Input, class Output>
HWY_INLINE void butterfly(const Input& input, const Output& output) {
  replay_steps<T, kProgram<kSize, kKind>>(
      input, output, std::make_integer_sequence<int, kProgram<kSize, kKind>.size>());
}

HOPSIZE_SIMD_END
