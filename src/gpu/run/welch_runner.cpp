#include <algorithm>
#include <limits>

#include "gpu/kernels/peaks.hpp"
#include "gpu/kernels/welch.hpp"
#include "gpu/run/launch_rules.hpp"
#include "gpu/run/runners.hpp"
#include "gpu/run/spectra_input.hpp"
#include "plan/arithmetic.hpp"

namespace hopsize::gpu {
namespace {

using detail::ceil_div;
using detail::WelchJob;
using detail::WelchPlan;
using std::int64_t;

struct Kernels {
  KernelVariants<DataType> from_signal;
  KernelVariants<SpectraType> from_spectra;
  KernelVariants<Slots> psd;
  KernelVariants<std::pair<PeakMode, bool>> peaks;
};

class WelchCall {
 public:
  WelchCall(Context& context, const WelchPlan& plan, Kernels& kernels, const WelchJob& job)
      : context_(context),
        plan_(plan),
        kernels_(kernels),
        job_(job),
        call_(context, job.how),
        bins_(plan.framing.bins()),
        earlier_frames_(job.earlier ? job.earlier->frames : 0),
        result_(rows_as_clips(job.psd     ? *job.psd
                              : job.peaks ? job.peaks->powers
                                          : job.earlier->sums)),
        out_(call_, result_, 2, {1, 1, result_.shape[2]}) {
    if (job.peaks) {
      frequencies_.emplace(call_, rows_as_clips(job.peaks->frequencies), 2,
                           Shape{1, 1, result_.shape[2]});
    }
  }

  void run_on_signal() {
    const detail::FramingPlan& framing = plan_.framing;
    const DataType type = job_.signal.type;
    const LoadedKernel& kernel = kernels_.from_signal.get(
        context_, type, [&](const Context& fitted) { return fit_welch(fitted, plan_, type); });
    const auto samples = [&](int64_t frames) {
      return (frames - 1) * framing.hop + framing.win_length();
    };
    choose_slots(frames_in_run(kernel.shape, framing.hop), 4 * int64_t{framing.hop});
    Input signal(call_, rows_as_clips(job_.signal), 2, {1, 1, samples(piece_frames())});
    sweep(kernel, signal.max_clips(),
          [&](Launch& launch, int64_t first_clip, int64_t clips, int64_t first, int64_t frames) {
            launch.bind("signal", signal.fetch({first_clip, 0, first * framing.hop},
                                               {clips, 1, samples(frames)}));
            launch.set("stored", samples(frames)).set("frames", frames);
          });
  }

  void run_on_spectra() {
    choose_slots(kSpectraInRun, 8 * bins_);
    SpectraInput spectra(call_, *job_.spectra, piece_frames(), {});
    const LoadedKernel& kernel =
        kernels_.from_spectra.get(context_, spectra.type(), [&](const Context& fitted) {
          return power_sum_kernel(plan_.framing.bins(), spectra.type(), fitted.limits);
        });
    sweep(kernel, spectra.max_clips(),
          [&](Launch& launch, auto... piece) { spectra.bind(launch, piece...); });
  }

 private:
  /// A piece has one run for each slot.
  void choose_slots(int64_t run_frames, int64_t frame_bytes) {
    run_frames_ = run_frames;
    const int64_t fitting = context_.piece_bytes() / std::max(run_frames * frame_bytes, 32 * bins_);
    slots_ = std::clamp<int64_t>(std::min(fitting, ceil_div(job_.frames, run_frames)), 1, 4096);
  }

  [[nodiscard]] int64_t piece_frames() const { return std::min(slots_ * run_frames_, job_.frames); }

  template <class BindInput>
  void sweep(const LoadedKernel& kernel, int64_t input_clips, const BindInput& bind_input) {
    const bool keeps_totals = job_.earlier || piece_frames() < job_.frames;
    const int64_t words = total_words(plan_.framing.bins());
    const int64_t clip_bytes = 4 * std::max(slots_ * bins_, keeps_totals ? words : 0);
    const int64_t frequency_clips = (frequencies_ ? *frequencies_ : out_).max_clips();
    for_each_range(
        result_.shape[0],
        {input_clips, out_.max_clips(), frequency_clips, context_.piece_bytes() / clip_bytes},
        [&](int64_t first_clip, int64_t clips) {
          std::optional<Placed> totals;
          if (keeps_totals) {
            const Shape shape = {clips, 1, words};
            totals = call_.place(
                job_.earlier ? part_of(rows_as_clips(job_.earlier->sums), {first_clip, 0, 0}, shape)
                             : total_memory_.reserve(DataType::float32, shape, 2));
          }
          for_each_range(job_.frames, {piece_frames()}, [&](int64_t first, int64_t frames) {
            const int64_t runs = ceil_div(frames, run_frames_);
            const Binding slots = slot_memory_.reserve(4 * clips * runs * bins_);
            Launch launch(call_, kernel);
            bind_input(launch, first_clip, clips, first, frames);
            launch.bind("slots", slots).set("slots_per_clip", runs).run(clips, runs);

            const bool concludes = first + frames == job_.frames && (job_.psd || job_.peaks);
            Launch sum = launch_sum(totals, earlier_frames_ + first, concludes);
            sum.bind("slots", slots).set("slots_per_clip", runs);
            if (concludes) {
              conclude(sum, first_clip, clips);
            } else {
              sum.run(clips, ceil_div(bins_, kBinsInPsdGroup));
            }
          });
        });
    call_.queue->submit();
  }

  Launch launch_sum(const std::optional<Placed>& totals, int64_t first_frame, bool concludes) {
    const Slots part = !totals ? Slots::all : concludes ? Slots::last : Slots::some;
    Launch launch(call_, kernels_.psd.get(context_, part, [&](const Context& fitted) {
      return psd_kernel(plan_, part, fitted.limits);
    }));
    if (totals) {
      launch.bind("totals", *totals).set("resume", first_frame > 0 ? 1 : 0);
      launch.set("first_lane", first_frame / run_frames_ % kLanes);
    }
    return launch;
  }

  void conclude(Launch& sum, int64_t first_clip, int64_t clips) {
    const Shape origin = {first_clip, 0, 0};
    const Shape shape = {clips, 1, result_.shape[2]};
    const Placed result = out_.target(origin, shape);
    const Placed psd =
        job_.psd ? result
                 : call_.place(psd_memory_.reserve(DataType::float32, {clips, 1, bins_}, 2));
    sum.bind("psd", psd)
        .set_float("reciprocal_frames", 1 / static_cast<double>(earlier_frames_ + job_.frames))
        .run(clips, ceil_div(bins_, kBinsInPsdGroup));
    if (frequencies_) {
      rank_peaks(psd, frequencies_->target(origin, shape), result, clips);
      frequencies_->commit();
    }
    out_.commit();
  }

  void rank_peaks(const Placed& psd, const Placed& frequencies, const Placed& powers,
                  int64_t clips) {
    const PeakOptions& options = job_.peak_options;
    Launch launch(call_, kernels_.peaks.get(context_, {options.mode, options.interpolate},
                                            [&](const Context& fitted) {
                                              return peaks_kernel(plan_, options, fitted.limits);
                                            }));
    launch.bind("psd", psd).bind("frequencies", frequencies).bind("powers", powers);
    launch.bind("cursors", cursor_memory_.reserve(8 * clips));
    launch.set_float("not_a_number", std::numeric_limits<double>::quiet_NaN());
    for_each_range(result_.shape[2], {ranks_in_launch(plan_.framing.bins(), context_.limits)},
                   [&](int64_t first, int64_t count) {
                     launch.set("first_rank", first).set("end_rank", first + count).run(clips);
                   });
  }

  Context& context_;
  const WelchPlan& plan_;
  Kernels& kernels_;
  const WelchJob& job_;
  Call call_;
  int64_t bins_;
  int64_t earlier_frames_;
  /// The PSD, the peaks' powers, or else the totals.
  View result_;
  Output out_;
  std::optional<Output> frequencies_;
  int64_t run_frames_ = 0;
  int64_t slots_ = 0;
  Staging slot_memory_{call_};
  Staging total_memory_{call_};
  Staging psd_memory_{call_};
  Staging cursor_memory_{call_};
};

}  // namespace

detail::WelchRuns runs_of(const Context& context, const WelchPlan& plan, DataType signal) {
  require_single_precision(context, signal);
  // The shape is certain only once the driver has accepted the kernel.
  const LoadedKernel kernel =
      context.load([&](const Context& fitted) { return fit_welch(fitted, plan, signal); });
  return {frames_in_run(kernel.shape, plan.framing.hop), total_words(plan.framing.bins())};
}

detail::Runner<WelchJob> make_runner(Context& context, const WelchPlan& plan) {
  return [&context, &plan, kernels = std::make_shared<Kernels>()](const WelchJob& job) {
    require_single_precision(context, job.spectra ? job.spectra->first.type : job.signal.type);
    WelchCall call(context, plan, *kernels, job);
    if (job.spectra) {
      call.run_on_spectra();
    } else {
      call.run_on_signal();
    }
  };
}

}  // namespace hopsize::gpu
