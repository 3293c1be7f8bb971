#include <algorithm>
#include <cmath>

#include "export/arrays.hpp"
#include "export/operations.hpp"
#include "gpu/run/launch_rules.hpp"
#include "plan/checks.hpp"

namespace hopsize::exporting {
namespace {

using detail::AnalysisPlan;
using gpu::kMaxBoundElements;
using std::int64_t;

/// Clips that are all alike; see detail::ClipExtent.
struct Clips {
  Formula count;
  Formula stored;
  Formula length;
  Formula frames;
  Formula out_frames;
};

Launch& set_clips(Launch& launch, const Clips& clips) {
  launch.set("ragged", 0).set("stored", clips.stored).set("length", clips.length);
  launch.set("frames", clips.frames).set("live_frames", clips.frames);
  return launch.set("out_frames", clips.out_frames);
}

void analyse(Program& program, const AnalysisPlan& plan, const Clips& clips, const Array& signal,
             const Array& out, gpu::TensorType out_type) {
  const gpu::Limits& limits = program.context.limits;
  const gpu::NormaliseType type{out_type, gpu::works_in_place(plan, out_type.type)};
  const int rows = gpu::feature_rows(plan);
  const Array features =
      type.in_place
          ? out
          : Array::dense(program.add_scratch("features", clips.count * clips.out_frames * rows),
                         clips.out_frames, rows, out_type.unit_axis);
  const gpu::TileKernel main =
      gpu::fit_analysis(program.context, plan, program.target.input_type,
                        {type.in_place ? out_type.type : DataType::float32, out_type.unit_axis});
  const Formula maxima_stride = gpu::maxima_stride(clips.out_frames);
  Launch launch(program, main);
  set_clips(launch, clips).set("first_start", plan.framing.first_start);
  if (gpu::clamps(plan)) {
    launch.bind("maxima", program.add_zeros("maxima", clips.count * maxima_stride));
    launch.set("maxima_stride", maxima_stride);
  }
  launch.bind("signal", signal).bind("out", features);
  gpu::run_analysis(launch, plan, main.shape, clips.count, clips.out_frames);

  const auto normalise = [&](Launch& pass, const Formula& groups_per_clip) {
    if (!type.in_place) {
      pass.bind("features", features);
    }
    set_clips(pass, clips).bind("out", out).run(clips.count, groups_per_clip);
  };
  if (gpu::clamps(plan)) {
    const gpu::TileKernel clamp = gpu::clamp_kernel(plan, type, limits);
    normalise(
        Launch(program, clamp).bind("maxima", "maxima").set("maxima_stride", maxima_stride),
        ceil_div(clips.out_frames, clamp.shape.frames) * gpu::clamp_groups_in_tile(plan, type));
  } else if (plan.standardize) {
    Launch pass(program, gpu::standardize_kernel(plan, type, limits));
    pass.bind("moments", program.add_scratch("moments", clips.count * rows * gpu::kMomentWords));
    pass.set("measure", 1).set("apply", 1).set("resume", 0);
    normalise(pass, detail::ceil_div(rows, gpu::standardize_rows(out_type)));
  }
}

const char* values_name(const AnalysisOptions& options) {
  if (options.cepstrum) {
    return "coefficients";
  }
  if (options.mel || !options.filters.empty()) {
    return options.mel ? "mels" : "bands";
  }
  return options.spectrum == Spectrum::none ? "samples" : "bins";
}

/// Each filter's centre of mass, to a hundredth of a hertz.
std::vector<double> filter_frequencies(const AnalysisPlan& plan, double sr) {
  std::vector<double> hertz;
  for (const Filter& filter : plan.filters) {
    double mass = 0;
    double moment = 0;
    int bin = filter.first_bin;
    for (const double weight : filter.weights) {
      mass += weight;
      moment += weight * bin++;
    }
    hertz.push_back(std::round(100 * moment / mass * sr / plan.framing.n_fft) / 100);
  }
  return hertz;
}

}  // namespace

void add_analysis(Program& program, const AnalysisOptions& options, std::optional<int64_t> pad_to) {
  const AnalysisPlan plan = detail::make_plan(options);
  const int64_t hop = plan.framing.hop;
  program.warnings = plan.warnings;
  program.properties = {{"n_fft", 1. * plan.framing.n_fft}, {"hop_length", 1. * plan.framing.hop}};
  if (!plan.filters.empty()) {
    program.properties.emplace_back("sr", options.sr);
    program.properties.emplace_back("filter_frequencies", filter_frequencies(plan, options.sr));
  }

  // The clip lengths that give at least one frame, and not too many.
  const int64_t bias = plan.framing.count_bias;
  const int64_t out_bias = bias + (plan.zero_last_frame ? hop : 0);
  const int64_t rows = std::max(plan.bands(), plan.values());
  const int64_t most_frames =
      std::min<int64_t>(gpu::max_frames_in_launch(plan), kMaxBoundElements / std::max(rows, hop));
  detail::require_between("fixed_frames", plan.fixed_frames.value_or(1), 1, most_frames);
  const int64_t shortest = plan.fixed_frames ? 1 : std::max<int64_t>(hop - out_bias, 1);
  const int64_t longest = std::min(kMaxBoundElements, (most_frames + 1) * hop - out_bias - 1);
  detail::require_between("pad_to", pad_to.value_or(shortest), shortest, longest);

  const Formula samples =
      program.ask("samples", pad_to ? 1 : shortest, pad_to ? kMaxBoundElements : longest);
  Clips clips;
  clips.length = pad_to ? *pad_to : samples;
  clips.stored = pad_to ? program.derive("kept_samples", min(samples, *pad_to)) : samples;
  const auto count_frames = [&](int64_t extra) {
    return (shortest + extra < 0 ? max(clips.length + extra, 0) : clips.length + extra) / hop;
  };
  clips.frames = clips.out_frames =
      plan.fixed_frames ? *plan.fixed_frames : program.derive("frames", count_frames(out_bias));
  if (plan.fixed_frames || plan.zero_last_frame) {
    clips.frames = program.derive("computed_frames", min(count_frames(bias), clips.out_frames));
  }
  const Formula cells =
      (plan.standardize ? max(clips.out_frames, gpu::kMomentWords) : clips.out_frames) * rows;
  clips.count = program.ask_clips({samples, cells});

  const gpu::TensorType out_type{
      plan.spectrum == Spectrum::complex ? DataType::complex64 : program.target.output_type,
      plan.layout == Layout::frames_last ? 1 : 2};
  const Array signal = add_rows(program, "signal", Role::input, program.target.input_type,
                                clips.count, {"samples", samples});
  const Array out = add_frames(program, "out", Role::output, out_type, clips.count,
                               clips.out_frames, {values_name(options), plan.values()});
  analyse(program, plan, clips, signal, out, out_type);
}

void add_rfft(Program& program, int size) {
  detail::require_between("n", size, 2, detail::kMaxFftSize);
  const AnalysisPlan plan = detail::make_plan(
      AnalysisOptions{.framing = {.n_fft = size,
                                  .hop_length = size,
                                  .window = {.shape = WindowShape::boxcar},
                                  .input_scale = detail::face_value(program.target.input_type),
                                  .padding = Padding::none}});
  program.properties = {{"n_fft", 1. * size}};
  // The rows are the frames of one clip.
  const Formula rows = program.ask(
      "rows", 1, std::min<int64_t>(gpu::max_frames_in_launch(plan), kMaxBoundElements / size));
  const Formula samples = program.derive("samples", rows * size);
  const Array signal = {program.add_array("signal", Role::input, program.target.input_type,
                                          {{"rows", rows}, {"samples", size}})};
  const Array out = {program.add_array("out", Role::output, DataType::complex64,
                                       {{"rows", rows}, {"bins", plan.values()}}),
                     {0, plan.values(), 1}};
  analyse(program, plan, {1, samples, samples, rows, rows}, signal, out, {DataType::complex64});
}

}  // namespace hopsize::exporting
