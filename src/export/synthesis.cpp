#include <algorithm>
#include <functional>

#include "export/arrays.hpp"
#include "export/operations.hpp"
#include "gpu/run/launch_rules.hpp"
#include "plan/checks.hpp"

namespace hopsize::exporting {
namespace {

using detail::SynthesisPlan;
using gpu::kMaxBoundElements;
using std::int64_t;

/// `bind` gives the launch its spectra and its result.
void synthesise(Program& program, const SynthesisPlan& plan, gpu::SpectraType type,
                const Formula& clips, const Formula& length, const Formula& hops,
                const std::function<void(Launch&)>& bind) {
  const gpu::TileKernel kernel = gpu::fit_synthesis(program.context, plan, type);
  const int overlap = gpu::overlapping_frames(plan);
  const Formula groups = program.derive(
      "groups_per_clip", gpu::groups_for_clip(clips, hops, overlap, kernel.shape.frames));
  Launch launch(program, kernel);
  bind(launch);
  launch.set("length", length).set("first_position", plan.first_position);
  launch.set("first_hop", detail::floor_div(plan.first_position, plan.hop));
  launch.set("tiles", ceil_div(ceil_div(hops, groups) + overlap, kernel.shape.frames));
  launch.run(clips, groups);
}

}  // namespace

void add_synthesis(Program& program, const SynthesisOptions& options, detail::SpectraForm form,
                   Layout layout) {
  const SynthesisPlan plan = detail::make_plan(options);
  program.properties = {{"n_fft", 1. * plan.n_fft}, {"hop_length", 1. * plan.hop}};
  const Formula frames =
      program.ask("frames", 1, (kMaxBoundElements - plan.n_fft) / std::max(plan.bins(), plan.hop));
  const Formula length =
      program.ask("length", 1, kMaxBoundElements, frames * plan.hop + plan.length_bias);
  const Formula clips = program.ask_clips({frames * plan.bins(), length});
  const int64_t phase =
      plan.first_position - detail::floor_div(plan.first_position, plan.hop) * plan.hop;
  const Formula hops = program.derive("hops", ceil_div(length + phase, plan.hop));

  const gpu::SpectraType type = spectra_type(program.target, form, layout);
  const SpectraInput spectra(program, type, clips, frames, plan.bins());
  const Array out =
      add_rows(program, "out", Role::output, DataType::float32, clips, {"samples", length});
  synthesise(program, plan, type, clips, length, hops,
             [&](Launch& launch) { spectra.bind(launch.bind("out", out)); });
}

void add_irfft(Program& program, int size) {
  detail::require_between("n", size, 2, detail::kMaxFftSize);
  const SynthesisPlan plan =
      detail::make_plan(SynthesisOptions{.n_fft = size,
                                         .hop_length = size,
                                         .window = {.shape = WindowShape::boxcar},
                                         .padding = Padding::none});
  program.properties = {{"n_fft", 1. * size}};
  // The rows are the frames of one clip.
  const Formula rows = program.ask("rows", 1, kMaxBoundElements / size);
  const Array spectra = {program.add_array("spectra", Role::input, DataType::complex64,
                                           {{"rows", rows}, {"bins", plan.bins()}}),
                         {0, plan.bins(), 1}};
  const std::string out = program.add_array("out", Role::output, DataType::float32,
                                            {{"rows", rows}, {"samples", size}});
  synthesise(program, plan, {.tensor = {DataType::complex64}}, 1, rows * size, rows,
             [&](Launch& launch) {
               launch.bind("spectra", spectra).bind("out", out).set("frames", rows);
             });
}

}  // namespace hopsize::exporting
