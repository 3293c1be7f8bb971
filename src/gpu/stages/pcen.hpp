#pragma once

#include <cmath>
#include <numbers>

#include "gpu/kernels/flow.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

/// Where the difference would cancel, by its series.
inline Float compressed(Float u, const stage::Pcen& pcen) {
  const double power = pcen.power;
  if (power > 0 && pcen.bias == 0) {
    return power_of(u, power);
  }
  const Float v = power == 0 ? u : u / literal(pcen.bias);
  Float series = 1;
  for (int term = 5; term > 0; --term) {
    series = fma(v * literal((power - term) / (term + 1)), series, 1);
  }
  const Float of_small = v * series * literal(power == 0 ? 1 : power);
  const Float of_large =
      power == 0 ? log2(v + 1) * std::numbers::ln2_v<float> : power_of(v + 1, power) - 1;
  return select(v < literal(0.1 / std::max(power, 1.0)), of_small, of_large) *
         literal(std::pow(pcen.bias, power));
}

/// A thread takes one row from end to end.
inline ir::Kernel pcen_kernel(const Fusion& fusion, const stage::Pcen& pcen, const Limits& limits) {
  Builder builder("pcen", kLanes);
  const GroupPlace place(builder);
  const Tensor values(builder, "values", ir::Space::input, fusion.input, limits);
  const Tensor out(builder, "out", ir::Space::output, fusion.out, limits);
  const Int row = (place.part * kLanes + builder.thread_id()).named("row");
  const Int frames = select(row < fusion.values.count, builder.parameter("frames"), 0);
  const Mutable<float> mean = builder.variable<float>("mean", 1);
  builder.loop("frame", 0, frames, 1, [&](Int frame) {
    const Float x = values.load(values.index(place.clip, frame, row));
    mean.set(fma(mean.get(), literal(1 - pcen.b), x * literal(pcen.b)));
    const Float u = pcen.gain == 0 ? x : x / power_of(mean.get() + literal(pcen.eps), pcen.gain);
    out.store(out.index(place.clip, frame, row), compressed(u.named("normalized"), pcen));
  });
  return builder.finish();
}

inline void launch(Piece& piece, Section& own, const stage::Pcen& pcen) {
  Launch launch(piece.launcher, piece.kernel(own, 0, [&](const Context& fitted) {
    return pcen_kernel(piece.fusion(own, own), pcen, fitted.limits);
  }));
  launch.bind("values", own.input).bind("out", own.out).set("frames", own.results);
  launch.run(piece.clips, detail::ceil_div(own.pass.input.count, kLanes));
}

}  // namespace hopsize::gpu
