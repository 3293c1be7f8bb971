#include "gpu/kernels/small_dft.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "gpu/kernels/prime_dft.hpp"
#include "plan/butterfly.hpp"
#include "plan/factorization.hpp"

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

/// Below this, a prime's matrix takes fewer steps than Rader's method.
bool is_large_prime(std::size_t size) {
  return size >= 29 &&
         detail::butterfly::smallest_prime_factor(static_cast<int>(size)) == static_cast<int>(size);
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

Complex multiply_add(const Complex& a, const Complex& b, const Complex& c) {
  return {fma(a.re, b.re, fma(-a.im, b.im, c.re)), fma(a.re, b.im, fma(a.im, b.re, c.im))};
}

}  // namespace

std::vector<Complex> dft(std::span<const Complex> x) {
  if (is_large_prime(x.size())) {
    return prime_dft(x);
  }
  return replay(static_cast<int>(x.size()), ButterflyKind::complex, slots_of(x));
}

std::vector<Complex> twiddled_dft(std::span<const Complex> x, std::span<const Complex> roots) {
  const std::size_t size = x.size();
  if (size == 1) {
    return {x[0]};
  }
  std::array<std::vector<Complex>, 2> halves;
  for (std::size_t j = 0; j < size; ++j) {
    halves[j % 2].push_back(x[j]);
  }
  const std::vector<Complex> even = twiddled_dft(halves[0], roots);
  const std::vector<Complex> odd = twiddled_dft(halves[1], roots);
  const std::size_t quarter = std::max<std::size_t>(size / 4, 1);
  std::vector<Complex> bins(size);
  for (std::size_t k = 0; k < size / 2; ++k) {
    const Complex& root = roots[size / 4 + k % quarter];
    const Complex b = k < quarter ? odd[k] : Complex{odd[k].im, -odd[k].re};
    const Complex& a = even[k];
    bins[k] = multiply_add(b, root, a);
    bins[k + size / 2] = {fma(a.re, 2.0F, -bins[k].re), fma(a.im, 2.0F, -bins[k].im)};
  }
  return bins;
}

std::vector<Complex> untangle(std::span<const Complex> pairs) {
  const int size = static_cast<int>(pairs.size());
  std::vector<Complex> bins(size + 1);
  bins.front() = {(pairs[0].re + pairs[0].im) * 2, 0};
  bins.back() = {(pairs[0].re - pairs[0].im) * 2, 0};
  for (int k = 1; 2 * k <= size; ++k) {
    const Complex& a = pairs[k];
    const Complex& b = pairs[size - k];
    const Complex even = {a.re + b.re, a.im - b.im};
    const Complex odd = {a.im + b.im, b.re - a.re};
    const std::complex root = detail::twiddle(k, 2 * size);
    const Complex sum = multiply_add(odd, {literal(root.real()), literal(root.imag())}, even);
    bins[size - k] = {fma(even.re, 2.0F, -sum.re), fma(even.im, -2.0F, sum.im)};
    bins[k] = sum;
  }
  return bins;
}

std::vector<Complex> inverse_dft(std::span<const Complex> bins) {
  return swap_parts(dft(swap_parts(bins)));
}

std::vector<Complex> real_dft(std::span<const Float> x, std::span<const Float> window) {
  if (is_large_prime(x.size())) {
    std::vector<Float> products(x.size());
    std::ranges::transform(x, window, products.begin(), std::multiplies{});
    return real_prime_dft(products);
  }
  std::vector<Slot> slots;
  for (std::size_t j = 0; j < x.size(); ++j) {
    slots.insert(slots.end(), {{x[j], window[j]}, {}});
  }
  return replay(static_cast<int>(x.size()), ButterflyKind::real_forward, std::move(slots));
}

std::vector<Float> inverse_real_dft(std::span<const Complex> bins, int size) {
  if (is_large_prime(size)) {
    return inverse_real_prime_dft(bins);
  }
  std::vector<Float> x;
  for (const Complex& z : replay(size, ButterflyKind::real_inverse, slots_of(bins))) {
    x.push_back(z.re);
  }
  return x;
}

}  // namespace hopsize::gpu
