#include "gpu/kernels/small_dft.hpp"

#include <algorithm>
#include <utility>

#include "plan/butterfly.hpp"

namespace hopsize::gpu {
namespace {

using detail::ButterflyKind;
using detail::ButterflyStep;

/// value * weight. The product is put off until an addition can take it as a fused multiply-add.
struct Slot {
  Float value;
  Float weight = 1;

  [[nodiscard]] Float product() const { return value * weight; }
};

std::vector<Complex> replay(int size, ButterflyKind kind, std::vector<Slot> slots) {
  slots.resize(detail::kMaxButterflySteps);
  std::vector<Complex> outputs(kind == ButterflyKind::real_forward ? size / 2 + 1 : size);
  for (const ButterflyStep& step : detail::make_butterfly(size, kind)) {
    if (step.op == ButterflyStep::Op::combine) {
      const Slot& b = slots[step.b];
      const Float weight = step.factor == -1 ? -b.weight : b.weight * literal(step.factor);
      slots[step.target] = {fma(b.value, weight, slots[step.a].product())};
    } else if (step.op == ButterflyStep::Op::scale) {
      slots[step.target] = {slots[step.a].product() * literal(step.factor)};
    } else if (step.op == ButterflyStep::Op::store) {
      outputs[step.target] = {slots[step.a].product(),
                              step.b == ButterflyStep::kNoSlot ? 0 : slots[step.b].product()};
    }
  }
  return outputs;
}

std::vector<Slot> slots_of(std::span<const Complex> inputs) {
  std::vector<Slot> slots;
  for (const Complex& z : inputs) {
    slots.insert(slots.end(), {{z.re}, {z.im}});
  }
  return slots;
}

std::vector<Complex> swap_parts(std::span<const Complex> values) {
  std::vector<Complex> swapped;
  for (const Complex& z : values) {
    swapped.push_back({z.im, z.re});
  }
  return swapped;
}

}  // namespace

std::vector<Complex> dft(std::span<const Complex> x) {
  return replay(static_cast<int>(x.size()), ButterflyKind::complex, slots_of(x));
}

std::vector<Complex> inverse_dft(std::span<const Complex> bins) {
  return swap_parts(dft(swap_parts(bins)));
}

std::vector<Complex> real_dft(std::span<const Float> x, std::span<const Float> window) {
  std::vector<Slot> slots;
  for (std::size_t j = 0; j < x.size(); ++j) {
    slots.insert(slots.end(), {{x[j], window[j]}, {}});
  }
  return replay(static_cast<int>(x.size()), ButterflyKind::real_forward, std::move(slots));
}

std::vector<Float> inverse_real_dft(std::span<const Complex> bins, int size) {
  std::vector<Float> x;
  for (const Complex& z : replay(size, ButterflyKind::real_inverse, slots_of(bins))) {
    x.push_back(z.re);
  }
  return x;
}

}  // namespace hopsize::gpu
