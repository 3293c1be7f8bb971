#include "gpu/kernels/bin_gradient.hpp"

#include <algorithm>
#include <limits>

namespace hopsize::gpu {

BinGradient::BinGradient(Builder& builder, const detail::SynthesisPlan& plan, const Limits& limits)
    : builder_(builder), n_fft_(plan.n_fft), terms_(*plan.gradient) {
  if (terms_.sources.empty()) {
    return;
  }
  gradient_.emplace(builder, "second_part", ir::Space::input,
                    TensorType{.unit_axis = TensorType::kAnyStrides}, limits);
  for (const Filter& source : terms_.sources) {
    taps_ = std::max(taps_, static_cast<int>(source.weights.size()));
  }
  // Spare taps come first, where they stay inside the gradient.
  std::vector<int> firsts;
  std::vector<double> weights(terms_.sources.size() * taps_);
  for (const Filter& source : terms_.sources) {
    const int first =
        std::max(source.first_bin + static_cast<int>(source.weights.size()) - taps_, 0);
    std::ranges::copy(source.weights,
                      weights.begin() + std::ssize(firsts) * taps_ + (source.first_bin - first));
    firsts.push_back(first);
  }
  first_sources_ = builder.table(firsts);
  weights_ = builder.table(weights);
}

Float BinGradient::gain(Int clip, Int frame, Int bin) const {
  const Int first = first_sources_[bin].named("first_source");
  const auto add = [&](Int tap, Float sum) {
    return fma(gradient_->load(gradient_->index(clip, frame, first + tap)),
               weights_[bin * taps_ + tap], sum);
  };
  // Triangles overlap in pairs.
  if (taps_ <= 2) {
    return taps_ == 1 ? add(0, 0) : add(1, add(0, 0));
  }
  const Mutable<float> sum = builder_.variable<float>("gain", 0);
  builder_.loop("tap", 0, taps_, 1, [&](Int tap) { sum.set(add(tap, sum.get())); });
  return sum.get();
}

Complex BinGradient::of(const Complex& value, Int clip, Int frame, Int bin) const {
  if (!gradient_) {
    return {select(bin > 0 && bin < (n_fft_ + 1) / 2, value.re, value.re + value.re), value.im};
  }
  Float factor = gain(clip, frame, bin);
  if (terms_.power != 2) {
    const Float base = squared_magnitude(value, literal(terms_.epsilon)).named("base");
    const Float slope =
        terms_.power == 1 ? Float(1) / sqrt(base) : power_of(base, terms_.power / 2) / base;
    factor = select(base < std::numeric_limits<float>::min(), Float(0), factor * slope);
  }
  factor = factor.named("factor");
  return {value.re * factor, value.im * factor};
}

}  // namespace hopsize::gpu
