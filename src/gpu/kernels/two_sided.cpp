#include "gpu/kernels/two_sided.hpp"

#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {

Complex whole_bin(const PartBin& part_bin, int n_fft, bool is_iq, Int signal, Int bin) {
  const Bool is_mirrored = bin > n_fft / 2;
  const Int source = select(is_mirrored, n_fft - bin, bin);
  const auto part = [&](Int number) {
    const Complex z = part_bin(number, source);
    return Complex{z.re, select(is_mirrored, -z.im, z.im)};
  };
  if (!is_iq) {
    return part(signal);
  }
  const Complex a = part(signal * 2);
  const Complex b = part(signal * 2 + 1);
  return {a.re - b.im, a.im + b.re};
}

ir::Kernel join_kernel(const stage::Transforms& plan, bool is_iq, TensorType out_type,
                       const Limits& limits) {
  Builder builder("join_sides", group_threads(limits));
  const GroupPlace place(builder);
  const Tensor spectra(builder, "spectra", ir::Space::input, {DataType::complex64}, limits);
  const Tensor out(builder, "out", ir::Space::output, out_type, limits);
  const Int frames = builder.parameter("frames");
  const int n_fft = plan.n_fft;
  for_each_item(builder, kBinsInJoinGroup, [&](Int item) {
    const Int cell = place.part * kBinsInJoinGroup + item;
    const Int frame = (cell / n_fft).named("frame");
    const Int bin = (cell % n_fft).named("bin");
    builder.when(frame < frames, [&] {
      const PartBin load = [&](Int part, Int source) {
        return spectra.load_complex(spectra.index(part, frame, source));
      };
      out.store(
          out.index(place.clip, frame, bin),
          whole_bin(load, n_fft, is_iq, place.clip, plan.is_inverse ? (n_fft - bin) % n_fft : bin));
    });
  });
  return builder.finish();
}

}  // namespace hopsize::gpu
