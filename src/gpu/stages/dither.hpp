#pragma once

#include "gpu/kernels/flow.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

inline void fuse(Flow& flow, const stage::Dither& dither) {
  const UInt first = ir::bitcast<std::uint32_t>(flow.builder.parameter("first_position"));
  const UInt seed = ir::bitcast<std::uint32_t>(flow.builder.parameter("seed"));
  flow.map([=, &dither](const Complex& z, Int sample, Int) {
    explain(z, "Dither, from a hash of the seed and the sample's position");
    const UInt sum = stage::Dither::byte_sum(first + ir::bitcast<std::uint32_t>(sample), seed);
    const Float noise = ir::convert<float>(ir::bitcast<int>(sum) - stage::Dither::kMiddle);
    return Complex{fma(noise.named("noise"), literal(dither.step), z.re), 0};
  });
}

inline void launch(Piece& piece, Section& own, const stage::Dither& dither) {
  piece.launch_on_arrays(own, own, {}, [&](Launch& launch) {
    launch.set("first_position", static_cast<std::int32_t>(own.first_result));
    launch.set("seed", piece.seed.value_or(dither.seed));
  });
}

}  // namespace hopsize::gpu
