#include <algorithm>
#include <span>
#include <vector>

#include "gpu/kernels/analysis.hpp"
#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/normalise.hpp"
#include "gpu/run/launch_rules.hpp"
#include "gpu/run/operands.hpp"
#include "gpu/run/runners.hpp"
#include "plan/arithmetic.hpp"

namespace hopsize::gpu {
namespace {

using detail::AnalysisJob;
using detail::AnalysisPlan;
using detail::ceil_div;
using detail::ClipExtent;
using std::int64_t;

struct Kernels {
  KernelVariants<std::pair<DataType, TensorType>> main;
  KernelVariants<TensorType> normalise;
};

/// Some frames of some clips, as if they were shorter clips of their own.
struct Piece {
  int64_t first_clip = 0;
  int64_t clips = 0;
  int64_t first_frame = 0;
  int64_t frames = 0;
  int64_t first_sample = 0;
  int64_t end_sample = 0;
};

class AnalysisCall {
 public:
  AnalysisCall(Context& context, const AnalysisPlan& plan, Kernels& kernels, const AnalysisJob& job)
      : plan_(plan),
        framing_(plan.framing),
        job_(job),
        call_(context, job.how),
        out_type_{Output::kernel_type(context.limits, job.out.type),
                  unit_axis_of(job.out, plan.layout == Layout::frames_last ? 1 : 2)},
        in_place_(works_in_place(plan, out_type_.type)),
        piece_frames_(std::min(frames_in_piece(), job.out.shape[1])),
        signal_(call_, rows_as_clips(job.signal), 2,
                {1, 1, std::min(job.signal.shape[2], samples_in_piece())},
                share_buffer(job.signal, job.out)),
        out_(call_, job.out, out_type_.unit_axis, {1, piece_frames_, plan.values()}),
        main_(load_main(kernels)),
        normalise_(needs_whole_clip(plan_) ? &load_normalise(kernels) : nullptr) {}

  void run() {
    const int64_t scratch_per_clip =
        4 * std::max({in_place_ ? 0 : piece_frames_ * feature_rows(plan_), statistic_words(),
                      int64_t{4}});
    for_each_range(
        job_.out.shape[0],
        {signal_.max_clips(), out_.max_clips(), call_.context.piece_bytes() / scratch_per_clip},
        [&](int64_t first, int64_t count) { run_clips(first, count); });
    call_.queue->submit();
  }

 private:
  [[nodiscard]] int64_t statistic_words() const {
    return plan_.standardize ? kMomentWords * plan_.values() : maxima_stride(piece_frames_);
  }

  /// Depends on the plan and the device alone, so that a clip is cut alike in every batch.
  [[nodiscard]] int64_t frames_in_piece() const {
    const int words = plan_.bands() * (plan_.spectrum == Spectrum::complex ? 2 : 1);
    const int64_t frames = call_.context.piece_bytes() / 4 / std::max(framing_.hop, words);
    return std::clamp<int64_t>(frames, 1, max_frames_in_launch(plan_));
  }

  /// How far back from a frame's start its samples can lie, by reflection at the clip's end.
  [[nodiscard]] int64_t look_back() const {
    const int64_t overhang =
        framing_.first_start + framing_.count_bias - framing_.hop + framing_.win_length();
    return 2 * std::max<int64_t>(overhang, 0) + 3;
  }
  [[nodiscard]] int64_t look_ahead() const { return std::max<int64_t>(-job_.first_start, 0) + 2; }
  [[nodiscard]] int64_t samples_in_piece() const {
    return look_back() + (piece_frames_ - 1) * framing_.hop + framing_.win_length() + look_ahead();
  }

  const LoadedKernel& load_main(Kernels& kernels) const {
    const TensorType type{in_place_ ? out_type_.type : DataType::float32, out_type_.unit_axis};
    return kernels.main.get(call_.context, {job_.signal.type, type}, [&](const Context& fitted) {
      return fit_analysis(fitted, plan_, job_.signal.type, type);
    });
  }

  const LoadedKernel& load_normalise(Kernels& kernels) const {
    return kernels.normalise.get(call_.context, out_type_, [&](const Context& fitted) {
      const NormaliseType type{out_type_, in_place_};
      return clamps(plan_) ? clamp_kernel(plan_, type, fitted.limits)
                           : TileKernel{standardize_kernel(plan_, type, fitted.limits), {}};
    });
  }

  void run_clips(int64_t first_clip, int64_t clips) {
    if (clamps(plan_)) {
      statistics_ = statistics_memory_.reserve_zeros(4 * statistic_words() * clips);
    } else if (plan_.standardize) {
      statistics_ = statistics_memory_.reserve(4 * statistic_words() * clips);
    }
    const auto for_each_piece = [&](const auto& body) {
      for_each_range(job_.out.shape[1], {piece_frames_}, [&](int64_t first, int64_t frames) {
        const int64_t start = job_.first_start + first * framing_.hop;
        const int64_t end = start + (frames - 1) * framing_.hop + framing_.win_length();
        begin_piece({first_clip, clips, first, frames, std::max<int64_t>(start - look_back(), 0),
                     std::max<int64_t>(end, 0) + look_ahead()});
        body();
      });
    };
    // A clip of several pieces is swept once for its statistics, and again to apply them.
    const bool two_sweeps = needs_whole_clip(plan_) && piece_frames_ < job_.out.shape[1];
    if (two_sweeps) {
      for_each_piece([&] {
        analyse();
        normalise(/*measure=*/true, /*apply=*/false);
      });
    }
    for_each_piece([&] {
      if (!two_sweeps || !in_place_ || !out_.is_direct()) {
        analyse();
      }
      normalise(/*measure=*/!two_sweeps, /*apply=*/true);
      out_.commit();
    });
  }

  /// The frames that hold anything but the zeros which extend a clip.
  [[nodiscard]] int64_t live_frames(const ClipExtent& extent) const {
    if (extent.stored + look_back() >= extent.length) {
      return extent.frames;
    }
    // A frame that starts past the last sample's pre-emphasis tail sees only zeros.
    return std::min(extent.frames, ceil_div(extent.stored + 1 - job_.first_start, framing_.hop));
  }

  [[nodiscard]] BasicClip<int> local_clip(const ClipExtent& extent) const {
    const auto samples = [&](int64_t count, int least) {
      return static_cast<int>(std::clamp<int64_t>(count - piece_.first_sample, least,
                                                  piece_.end_sample - piece_.first_sample));
    };
    const auto frames = [&](int64_t count) {
      return static_cast<int>(std::clamp<int64_t>(count - piece_.first_frame, 0, piece_.frames));
    };
    return {samples(extent.stored, 0), samples(extent.length, 1), frames(extent.frames),
            frames(live_frames(extent))};
  }

  void begin_piece(const Piece& piece) {
    piece_ = piece;
    uniform_ = local_clip(job_.extent(piece.first_clip));
    longest_ = uniform_.stored;
    if (job_.extents.size() > 1) {
      std::vector<BasicClip<int>> clips;
      for (const ClipExtent& extent : job_.extents.subspan(piece.first_clip, piece.clips)) {
        clips.push_back(local_clip(extent));
        longest_ = std::max(longest_, clips.back().stored);
      }
      const std::span bytes = std::as_bytes(std::span(clips));
      clip_table_ = clip_memory_.reserve(std::ssize(bytes));
      call_.queue->upload(clip_table_.start, bytes);
    }
    result_ = out_.target({piece.first_clip, piece.first_frame, 0},
                          {piece.clips, piece.frames, plan_.values()});
    features_ = in_place_ ? result_
                          : call_.place(feature_memory_.reserve(
                                DataType::float32, {piece.clips, piece.frames, feature_rows(plan_)},
                                out_type_.unit_axis));
  }

  Launch launch_over_clips(const LoadedKernel& kernel) {
    Launch launch(call_, kernel);
    launch.set("out_frames", piece_.frames);
    if (clamps(plan_)) {
      launch.bind("maxima", statistics_).set("maxima_stride", statistic_words());
    }
    if (job_.extents.size() > 1) {
      launch.set("ragged", 1).bind("clips", clip_table_);
    } else {
      launch.set("stored", uniform_.stored).set("length", uniform_.length);
      launch.set("frames", uniform_.frames).set("live_frames", uniform_.live_frames);
    }
    return launch;
  }

  void analyse() {
    Launch launch = launch_over_clips(main_);
    launch.bind("signal", signal_.fetch({piece_.first_clip, 0, piece_.first_sample},
                                        {piece_.clips, 1, longest_}));
    launch.set("first_start",
               job_.first_start + piece_.first_frame * framing_.hop - piece_.first_sample);
    run_analysis(launch.bind("out", features_), plan_, main_.shape, piece_.clips, piece_.frames);
  }

  void normalise(bool measure, bool apply) {
    if (normalise_ == nullptr || (clamps(plan_) && !apply)) {
      return;
    }
    Launch launch = launch_over_clips(*normalise_);
    launch.bind("out", result_);
    if (!in_place_) {
      launch.bind("features", features_);
    }
    if (clamps(plan_)) {
      launch.run(piece_.clips, ceil_div(piece_.frames, normalise_->shape.frames) *
                                   clamp_groups_in_tile(plan_, {out_type_, in_place_}));
      return;
    }
    launch.bind("moments", statistics_).set("measure", measure ? 1 : 0).set("apply", apply ? 1 : 0);
    launch.set("resume", !measure || piece_.first_frame > 0 ? 1 : 0);
    launch.run(piece_.clips, ceil_div(plan_.values(), standardize_rows(out_type_)));
  }

  const AnalysisPlan& plan_;
  const detail::FramingPlan& framing_;
  const AnalysisJob& job_;
  Call call_;
  TensorType out_type_;
  bool in_place_;
  int64_t piece_frames_;
  Input signal_;
  Output out_;
  const LoadedKernel& main_;
  const LoadedKernel* normalise_;
  Staging statistics_memory_{call_};
  Staging feature_memory_{call_};
  Staging clip_memory_{call_};
  Binding statistics_;

  Piece piece_;
  BasicClip<int> uniform_ = {};
  int longest_ = 0;
  Binding clip_table_;
  Placed features_;
  Placed result_;
};

}  // namespace

detail::Runner<AnalysisJob> make_runner(Context& context, const AnalysisPlan& plan) {
  return [&context, &plan, kernels = std::make_shared<Kernels>()](const AnalysisJob& job) {
    require_single_precision(context, job.signal.type);
    AnalysisCall(context, plan, *kernels, job).run();
  };
}

}  // namespace hopsize::gpu
