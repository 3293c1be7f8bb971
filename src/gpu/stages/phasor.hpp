#pragma once

#include <numbers>

#include "gpu/kernels/flow.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Phasor& phasor) {
  const Sheet bins = flow.gather();
  flow.builder.comment("Each bin's log magnitude, then the parts of its phasor");
  flow.read_from(3 * bins.values, [bins, &phasor](Int frame, Int value) {
    const Complex z = bins.load(frame, value % bins.values);
    const Float size = sqrt(squared_magnitude(z)).named("magnitude");
    const Float part =
        select(value < 2 * bins.values, z.re, z.im) / at_least(size, literal(phasor.floor));
    return Complex{select(value < bins.values, log2(size + 1) * std::numbers::ln2_v<float>, part),
                   0};
  });
}

inline void fuse(Flow& flow, const stage::PhasorGradient& phasor) {
  flow.map([floor = literal(phasor.floor), bins = flow.values.count, gradient = flow.second()](
               const Complex& z, Int frame, Int bin) {
    const Float size = sqrt(squared_magnitude(z)).named("magnitude");
    const Float gain = 1 / at_least(size, floor);
    const Float of_re = gradient(frame, bin + bins).re * gain;
    const Float of_im = gradient(frame, bin + 2 * bins).re * gain;
    const Float of_size = gradient(frame, bin).re / (size + 1) -
                          select(size < floor, Float(0), fma(of_re, z.re, of_im * z.im) * gain);
    const Float along = select(size > 0, of_size / size, 0).named("along");
    return Complex{fma(along, z.re, of_re), fma(along, z.im, of_im)};
  });
}

}  // namespace hopsize::gpu
