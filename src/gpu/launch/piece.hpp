#pragma once

// Each header in gpu/stages has one or more of these for its stage:
//   void fuse(Flow&, const ItsStage&), if it works on the values in a kernel that another starts;
//   void launch(Piece&, Section&, const ItsStage&), if it has kernels of its own. A stage that
//   needs
//     a statistic also launches the pass before its own, and has
//   Appetite appetite(Piece&, Section&, const ItsStage&, std::int64_t frames).

#include <functional>
#include <optional>
#include <vector>

#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/fusion.hpp"
#include "gpu/launch/launcher.hpp"

namespace hopsize::gpu {

/// One pass's share of a piece. Items and results are counted from its own first ones.
struct Section {
  const detail::Pass& pass;
  /// Reach::first for these numbers.
  std::int64_t first = 0;
  /// The number of its first result in the whole clip.
  std::int64_t first_result = 0;
  /// For each clip, with those that are only filled in.
  Formula results = 0;
  /// Of every clip, unless there is a table of them.
  BasicClip<Formula> clip = {};
  std::optional<Storage> clip_table = {};
  Array input = {};
  Array out = {};
};

/// What a statistic asks of a piece.
struct Appetite {
  /// The most frames that it measures at once.
  std::int64_t frames = 0;
  /// Its scratch memory for each clip.
  std::int64_t words = 0;
};

/// Some items of some clips, as if they were shorter clips of their own. An export is one piece.
class Piece {
 public:
  Piece(Launcher& owner, const detail::Plan& stages, PassKernels& kernels);

  /// The first section has its input and the last its result; this finds room for the rest.
  void launch();
  /// `frames` would fit otherwise. Needs only the arrays' types.
  Appetite appetite(std::int64_t frames);

  // The rest is for the stages.

  /// The one that a statistic is of.
  Section& measured() { return sections[*plan.statistic_pass() - 1]; }
  /// Dense and in single precision, for a section's results.
  Array room_for(const Section& section, std::string_view name);
  /// For the same clips and a plan that a stage is made of. Parts of one number share kernels.
  [[nodiscard]] Piece part(const detail::Plan& inner, int number) const;
  /// The stages of these sections and of those between.
  [[nodiscard]] Fusion fusion(const Section& from, const Section& to) const;

  /// Compiled at first use, for the section's types. `variant` tells the section's kernels apart.
  const LoadedKernel& kernel(const Section& section, std::int64_t variant, const auto& build) {
    PassKernels& known = plan.is_pointwise() ? launcher.context.pointwise_kernels : kernels_;
    return known.get(launcher.context, key_of(section, variant), build);
  }

  /// With the section's clips, and `out_frames`.
  Launch launch_over_clips(const LoadedKernel& kernel, const Section& section);
  void bind_input(Launch& launch, std::string_view name, const Section& section) const;
  /// The stages of these sections, in an array_kernel. `bind` gives it what those declare.
  void launch_on_arrays(const Section& from, const Section& to, const ArrayKernelEnd& end = {},
                        const std::function<void(Launch&)>& bind = {});
  /// By its stages' own kernels, or else on arrays.
  void launch_pass(Section& section);

  Launcher& launcher;
  const detail::Plan& plan;
  std::vector<Section> sections;
  Formula clips = 1;
  detail::InputForm form = detail::InputForm::interleaved;
  std::optional<Array> second;
  std::optional<Array> second_out;
  PeakOptions peak_options;
  stage::Tally tally;
  std::optional<int> seed;
  /// Of the result's items, where a job decides that.
  std::int64_t out_values = 0;

  /// A clip of several pieces is swept once to measure its statistic, and again to apply it.
  bool measures = true;
  bool applies = true;
  /// What the first sweep stored in the result is still there.
  bool results_persist = false;
  /// The frames that are in the statistic already, and the most that one piece has.
  std::int64_t measured_before = 0;
  Formula most_measured = 0;
  /// Its stage makes it for the clips' first piece.
  std::optional<Array> statistic;

 private:
  [[nodiscard]] KernelKey key_of(const Section& section, std::int64_t variant) const;

  PassKernels& kernels_;
  /// What its passes count from, in the keys of kernels.
  std::int64_t first_pass_ = 0;
};

/// Of one clip in one launch.
std::int64_t most_frames(const detail::Plan& plan);

detail::MeanRuns mean_runs(const Context& context, const detail::Plan& plan, DataType input);

}  // namespace hopsize::gpu
