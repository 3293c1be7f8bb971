#pragma once

#include "gpu/kernels/analysis.hpp"
#include "gpu/kernels/two_sided.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::gpu {

/// One real part of the signals that a section reads, as a PaddedSignal takes it.
inline Array signal_part(const Piece& piece, const Section& section, int number) {
  const int parts = section.pass.input.is_complex ? 2 : 1;
  const int signal = number / parts;
  const bool is_second = piece.second && signal == 1;
  Array part = (is_second ? *piece.second : section.input).swapped();
  const std::int64_t skipped = is_second ? 0 : signal * part.strides[1].number();
  part.offset = static_cast<int>((part.offset + skipped) * parts + number % parts);
  part.strides = {part.strides[0] * parts, part.strides[1] * parts, 1};
  return part;
}

/// The transform of one part. `unit_axis` is that of its spectra.
inline TileKernel fit_part(const Context& context, const Section& section, int unit_axis) {
  const stage::Frame& frame = *section.pass.find<stage::Transforms>();
  const stage::Stage transform = stage::Transform{frame};
  const Fusion fusion = {.stages = {&transform, 1},
                         .values = {},
                         .input = section.input.type,
                         .out = {DataType::complex64, unit_axis}};
  return context.fit(tile_request(fusion), [&](const TileShape& shape) {
    return analysis_kernel(fusion, nullptr, shape, context.limits);
  });
}

/// Gives the `spectra` of all parts, in scratch memory.
inline Array transform_parts(Piece& piece, const Section& section, const LoadedKernel& kernel,
                             int unit_axis) {
  const int bins = section.pass.find<stage::Transforms>()->bins();
  const int parts = section.pass.input.scalars();
  const Formula words = piece.clips * parts * section.results * (2 * bins);
  const Array spectra = Array::dense(piece.launcher.scratch("spectra", words, 0),
                                     {DataType::complex64, unit_axis}, section.results, bins);
  const auto transform = [&](const Array& signal, int first, int step, const Formula& count) {
    Array out = spectra;
    out.offset = static_cast<int>(first * spectra.strides[0].number());
    out.strides[0] = spectra.strides[0] * step;
    Launch launch = piece.launch_over_clips(kernel, section);
    launch.bind("signal", signal).set("first_start", section.first).bind("out", out);
    launch.run(count, ceil_div(section.results, kernel.shape.frames));
  };
  // A launch takes one part of every clip, or every channel of one clip, whichever are more.
  const int channels = section.pass.input.count;
  const int halves = parts / channels;
  if (piece.second || piece.clips.number() >= channels) {
    for (int part = 0; part < parts; ++part) {
      transform(signal_part(piece, section, part), part, parts, piece.clips);
    }
    return spectra;
  }
  for (int clip = 0; clip < piece.clips.number(); ++clip) {
    for (int half = 0; half < halves; ++half) {
      Array signal = signal_part(piece, section, half);
      signal.offset += static_cast<int>(clip * signal.strides[0].number());
      signal.strides[0] = signal.strides[1];
      transform(signal, clip * parts + half, halves, channels);
    }
  }
  return spectra;
}

inline void launch(Piece& piece, Section& own, const stage::Transforms& plan) {
  const LoadedKernel& of_part =
      piece.kernel(own, 0, [&](const Context& fitted) { return fit_part(fitted, own, 2); });
  const Array spectra = transform_parts(piece, own, of_part, 2);
  Launch launch(piece.launcher, piece.kernel(own, 1, [&](const Context& fitted) {
    return join_kernel(plan, own.pass.input.is_complex, own.out.type, fitted.limits);
  }));
  launch.bind("spectra", spectra).bind("out", own.out).set("frames", own.results);
  launch.run(piece.clips, ceil_div(own.results * plan.n_fft, kBinsInJoinGroup));
}

}  // namespace hopsize::gpu
