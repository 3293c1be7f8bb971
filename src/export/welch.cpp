#include <algorithm>
#include <limits>

#include "export/arrays.hpp"
#include "export/operations.hpp"
#include "gpu/kernels/peaks.hpp"
#include "gpu/run/launch_rules.hpp"

namespace hopsize::exporting {
namespace {

using detail::WelchPlan;
using gpu::kMaxBoundElements;
using std::int64_t;

/// Every run of frames has a slot of its own, and one group sums a bin over all of them.
constexpr int64_t kMaxSlots = 1 << 20;

/// Each run's sum of powers, in the buffer `slots`.
struct Sums {
  Formula clips;
  Formula frames;
  Formula slots;
};

void run_into_slots(Program& program, Launch& launch, const Sums& sums, int bins) {
  launch.bind("slots", program.add_scratch("slots", sums.clips * sums.slots * bins));
  launch.set("slots_per_clip", sums.slots).run(sums.clips, sums.slots);
}

Sums sum_signal(Program& program, const WelchPlan& plan, int peaks) {
  const detail::FramingPlan& framing = plan.framing;
  const DataType type = program.target.input_type;
  const gpu::TileKernel kernel = gpu::fit_welch(program.context, plan, type);
  const int run = gpu::frames_in_run(kernel.shape, framing.hop);
  const int64_t most_frames = std::min(kMaxSlots, kMaxBoundElements / framing.bins()) * run;
  const Formula samples =
      program.ask("samples", framing.win_length(),
                  std::min(kMaxBoundElements, most_frames * framing.hop - framing.count_bias));
  Sums sums;
  sums.frames = program.derive("frames", (samples + framing.count_bias) / framing.hop);
  sums.slots = program.derive("runs", ceil_div(sums.frames, run));
  sums.clips = program.ask_clips({samples, max(sums.slots * framing.bins(), peaks)});

  Launch launch(program, kernel);
  launch.bind("signal",
              add_rows(program, "signal", Role::input, type, sums.clips, {"samples", samples}));
  launch.set("stored", samples).set("frames", sums.frames).set("first_start", 0);
  run_into_slots(program, launch, sums, framing.bins());
  return sums;
}

Sums sum_spectra(Program& program, int bins, detail::SpectraForm form, int peaks) {
  Sums sums;
  sums.frames =
      program.ask("frames", 1, std::min(kMaxSlots * gpu::kSpectraInRun, kMaxBoundElements / bins));
  sums.slots = program.derive("runs", ceil_div(sums.frames, gpu::kSpectraInRun));
  sums.clips = program.ask_clips({sums.frames * bins, peaks});

  const gpu::SpectraType type = spectra_type(program.target, form, Layout::frames_first);
  Launch launch(program, gpu::power_sum_kernel(bins, type, program.context.limits));
  SpectraInput(program, type, sums.clips, sums.frames, bins).bind(launch);
  run_into_slots(program, launch, sums, bins);
  return sums;
}

void rank_peaks(Program& program, const WelchPlan& plan, const WelchExport& request,
                const Array& psd, const Formula& clips) {
  const int count = *request.peaks;
  Launch launch(program, gpu::peaks_kernel(plan, request.peak_options, program.context.limits));
  for (const char* name : {"frequencies", "powers"}) {
    launch.bind(name,
                add_rows(program, name, Role::output, DataType::float32, clips, {"peaks", count}));
  }
  launch.bind("psd", psd).bind("cursors", program.add_scratch("cursors", clips * 2));
  launch.set_float("not_a_number", std::numeric_limits<double>::quiet_NaN());
  const int ranks = gpu::ranks_in_launch(plan.framing.bins(), program.context.limits);
  for (int first = 0; first < count; first += ranks) {
    launch.set("first_rank", first).set("end_rank", std::min(first + ranks, count)).run(clips);
  }
}

}  // namespace

void add_welch(Program& program, const WelchExport& request) {
  const WelchPlan plan = detail::make_plan(request.options, program.target.input_type);
  const PeakOptions& peak_options = request.peak_options;
  detail::require(!peak_options.interpolate || peak_options.mode == PeakMode::maxima, "mode=\"",
                  detail::name_of(peak_options.mode), "\" must be \"maxima\" to interpolate");
  detail::require(
      request.peaks || (peak_options.mode == PeakMode::maxima && !peak_options.interpolate),
      "mode and interpolate need a number of peaks");
  const DataType type = program.target.input_type;
  detail::require(!request.spectra || type == DataType::float32 ||
                      (request.spectra == detail::SpectraForm::split && type != DataType::int16),
                  "the input type is ", detail::name_of(type),
                  ", but interleaved spectra are float32, and split ones of a float type");
  program.properties = {{"n_fft", 1. * plan.framing.n_fft},
                        {"hop_length", 1. * plan.framing.hop},
                        {"sr", request.options.fs}};
  const int bins = plan.framing.bins();
  const int peaks = request.peaks.value_or(1);
  const Sums sums = request.spectra ? sum_spectra(program, bins, *request.spectra, peaks)
                                    : sum_signal(program, plan, peaks);
  const Array psd =
      request.peaks
          ? Array::dense(program.add_scratch("psd", sums.clips * bins), 1, bins)
          : add_rows(program, "out", Role::output, DataType::float32, sums.clips, {"bins", bins});
  Launch(program, gpu::psd_kernel(plan, gpu::Slots::all, program.context.limits))
      .bind("slots", "slots")
      .bind("psd", psd)
      .set("slots_per_clip", sums.slots)
      .set_reciprocal("reciprocal_frames", sums.frames)
      .run(sums.clips, detail::ceil_div(bins, gpu::kBinsInPsdGroup));
  if (request.peaks) {
    rank_peaks(program, plan, request, psd, sums.clips);
  }
}

}  // namespace hopsize::exporting
