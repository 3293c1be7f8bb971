#pragma once

// The symbols that butterflies are derived on. A constant factor rides along with its value until
// an addition absorbs it as a fused multiply-add, so zeros, ones and signs cost nothing.

#include <algorithm>
#include <array>
#include <cstdint>
#include <numbers>

#include "plan/bounded_list.hpp"

namespace hopsize::detail {

/// Values live in numbered slots, each written once.
struct ButterflyStep {
  enum class Op : std::uint8_t {
    /// Input number `target` arrives in slots 2 * target (real) and 2 * target + 1 (imaginary).
    load,
    /// slot[target] = slot[a] + factor * slot[b]; often the factor is 1 or -1.
    combine,
    /// slot[target] = factor * slot[a].
    scale,
    /// Output number `target` is slot[a] + i slot[b], or real if b is kNoSlot.
    store,
  };
  static constexpr int kNoSlot = -1;

  Op op = Op::load;
  int target = 0;
  int a = kNoSlot;
  int b = kNoSlot;
  double factor = 0;
};

inline constexpr int kMaxButterflySize = 64;
/// Also bounds the slots.
inline constexpr int kMaxButterflySteps = 1536;

using Butterfly = BoundedList<ButterflyStep, kMaxButterflySteps>;

namespace butterfly {

struct Rotation {
  double re = 1;
  double im = 0;
};

constexpr double magnitude(double x) { return x < 0 ? -x : x; }

/// exp(-2 pi i k / n), exact on the axes and with equal parts on the diagonals.
constexpr Rotation unit_root(int k, int n) {
  const int quadrant = 4 * (k % n) / n;
  const int rest = 4 * (k % n) % n;
  const auto sine_of_quarter_turns = [n](int part) {
    const double angle = std::numbers::pi / 2 * part / n;
    double sum = 1;
    for (int order = 25; order > 1; order -= 2) {
      sum = 1 - sum * angle * angle / (order * (order - 1));
    }
    return part == n ? 1 : sum * angle;
  };
  Rotation root{sine_of_quarter_turns(n - rest), -sine_of_quarter_turns(rest)};
  for (int turn = 0; turn < quadrant; ++turn) {
    root = {root.im, -root.re};
  }
  return root;
}

/// scale * slot; zero by default.
struct Term {
  int slot = 0;
  double scale = 0;
};

struct ComplexTerm {
  Term re;
  Term im;
};

using Signal = BoundedList<ComplexTerm, kMaxButterflySize>;

constexpr Term input_term(int slot) { return {slot, 1}; }
constexpr Term operator*(Term x, double factor) { return {x.slot, x.scale * factor}; }
constexpr ComplexTerm operator*(ComplexTerm x, double factor) {
  return {x.re * factor, x.im * factor};
}
constexpr ComplexTerm times_i(ComplexTerm x) { return {x.im * -1, x.re}; }
constexpr ComplexTerm conjugate(ComplexTerm x) { return {x.re, x.im * -1}; }

class Recorder {
  using Flags = std::array<bool, kMaxButterflySteps>;
  using Stores = BoundedList<ButterflyStep, kMaxButterflySize>;

 public:
  Butterfly steps;

  constexpr explicit Recorder(int inputs) : input_slots_(2 * inputs) {}

  [[nodiscard]] constexpr int slots() const { return input_slots_ + steps.size; }

  constexpr Term add(Term x, Term y) {
    if (x.scale == 0 || y.scale == 0) {
      return x.scale == 0 ? y : x;
    }
    if (pivot_rank(y) > pivot_rank(x)) {
      std::swap(x, y);
    }
    double factor = y.scale / x.scale;
    if (magnitude(magnitude(factor) - 1) < 1e-14) {
      factor = factor < 0 ? -1 : 1;
    }
    return {append({ButterflyStep::Op::combine, slots(), x.slot, y.slot, factor}), x.scale};
  }

  constexpr ComplexTerm add(ComplexTerm x, ComplexTerm y) {
    return {add(x.re, y.re), add(x.im, y.im)};
  }

  constexpr ComplexTerm rotate(ComplexTerm x, Rotation by) {
    return add(x * by.re, times_i(x) * by.im);
  }

  /// The steps that the outputs need, with their loads and stores.
  constexpr Butterfly schedule(const Signal& outputs) {
    Stores stores;
    for (const ComplexTerm& output : outputs) {
      stores.push_back(
          {ButterflyStep::Op::store, stores.size, settle(output.re), settle(output.im)});
    }
    const Flags needed = slots_needed_by(stores);
    Flags loaded = {};
    Butterfly program;
    const auto emit = [&](const ButterflyStep& step) {
      for (const int slot : {step.a, step.b}) {
        if (slot >= 0 && slot < input_slots_ && !loaded[slot / 2]) {
          loaded[slot / 2] = true;
          program.push_back({ButterflyStep::Op::load, slot / 2});
        }
      }
      program.push_back(step);
    };
    // Slots are numbered in the order of their steps. No store may pass the last load.
    const auto ready_at = [](const ButterflyStep& store) { return std::max(store.a, store.b); };
    std::sort(stores.begin(), stores.end(),
              [&](const auto& x, const auto& y) { return ready_at(x) < ready_at(y); });
    const int last_load = last_step_that_loads(needed);
    auto* store = stores.begin();
    for (const ButterflyStep& step : steps) {
      if (needed[step.target]) {
        emit(step);
      }
      while (step.target >= last_load && store != stores.end() && ready_at(*store) <= step.target) {
        emit(*store++);
      }
    }
    std::for_each(store, stores.end(), emit);
    return program;
  }

 private:
  /// The term whose scale is kept: 1 if possible, else the larger, so that factors stay small.
  static constexpr double pivot_rank(Term x) {
    if (magnitude(x.scale) == 1) {
      return 1000 + x.scale;
    }
    return magnitude(x.scale);
  }

  constexpr int append(const ButterflyStep& step) {
    steps.push_back(step);
    return step.target;
  }

  /// A slot that holds the term itself.
  constexpr int settle(Term x) {
    if (x.scale == 0) {
      return ButterflyStep::kNoSlot;
    }
    if (x.scale == 1) {
      return x.slot;
    }
    return append({ButterflyStep::Op::scale, slots(), x.slot, ButterflyStep::kNoSlot, x.scale});
  }

  [[nodiscard]] constexpr Flags slots_needed_by(const Stores& stores) const {
    Flags needed = {};
    const auto need_operands = [&](const ButterflyStep& step) {
      needed[step.a] = true;
      needed[step.b == ButterflyStep::kNoSlot ? step.a : step.b] = true;
    };
    std::for_each(stores.begin(), stores.end(), need_operands);
    for (int index = steps.size - 1; index >= 0; --index) {
      if (needed[steps[index].target]) {
        need_operands(steps[index]);
      }
    }
    return needed;
  }

  [[nodiscard]] constexpr int last_step_that_loads(const Flags& needed) const {
    Flags seen = {};
    int last = 0;
    for (const ButterflyStep& step : steps) {
      for (const int slot : {step.a, step.b}) {
        if (needed[step.target] && slot >= 0 && slot < input_slots_ && !seen[slot / 2]) {
          seen[slot / 2] = true;
          last = step.target;
        }
      }
    }
    return last;
  }

  int input_slots_;
};

}  // namespace butterfly
}  // namespace hopsize::detail
