#include <algorithm>
#include <optional>
#include <vector>

#include "plan/checks.hpp"
#include "stream/plan_pump.hpp"

namespace hopsize {

using detail::Plan;
using std::int64_t;

namespace {

Plan from_statistic(const Plan& whole) {
  detail::require(
      whole.statistic_pass().has_value(),
      "these options have nothing to normalize: neither standardize nor log_top is set");
  const detail::Pass& pass = whole.passes()[*whole.statistic_pass()];
  return whole.part(pass.stages.data() - whole.stages().data(), whole.stages().size());
}

/// Copies one clip into doubles, along the axis that is contiguous there.
template <class T>
void widen(const ConstView& from, const View& to) {
  const int inner = to.strides[1] == 1 ? 1 : 2;
  for (int64_t row = 0; row < to.shape[3 - inner]; ++row) {
    const T* source =
        reinterpret_cast<const T*>(detail::host_address(from)) + row * from.strides[3 - inner];
    double* target =
        reinterpret_cast<double*>(detail::host_address(to)) + row * to.strides[3 - inner];
    for (int64_t index = 0; index < to.shape[inner]; ++index) {
      target[index] = source[index * from.strides[inner]];
    }
  }
}

}  // namespace

/// Frames join the totals in blocks, so that the bits do not depend on how they arrive.
class Normalizer::State : public detail::Prepared {
 public:
  explicit State(const Plan& whole)
      : Prepared(from_statistic(whole), {}),
        framing_(whole.passes()[whole.framing_pass()].reach),
        width_(plan.input().count),
        waiting_((kBlock + 1) * width_),
        of_blocks_(detail::kMostPartWords * width_ / 2),
        of_all_(of_blocks_) {
    // Makes the tables and the scratch memory that later calls need.
    const detail::Arena::Use use(arena_);
    std::vector<double> room(plan.output().count);
    for (const DataType type : {DataType::float32, DataType::float64}) {
      run({.input = {waiting_.data(), type, {1, 1, width_}},
           .out = View{room.data(), type, {1, 1, plan.output().count}},
           .how = kOnThisThread});
    }
    arena_.settle();
  }

  void measure(const ConstView& frames) {
    const ConstView source = input(frames);
    for (int64_t frame = 0; frame < source.shape[1];) {
      // One more waits, since only the next frame shows that it is not a last one of zeros.
      if (seen_ - in_blocks_ > kBlock) {
        add_waiting(of_blocks_, in_blocks_ + kBlock);
        widen<double>(waiting(kBlock, 1), waiting(0, 1));
        in_blocks_ += kBlock;
      }
      const int64_t count = std::min(source.shape[1] - frame, in_blocks_ + kBlock + 1 - seen_);
      (source.type == DataType::float64
           ? widen<double>
           : widen<float>)(detail::part_of(source, {0, frame, 0}, {1, count, width_}),
                           waiting(seen_ - in_blocks_, count));
      frame += count;
      seen_ += count;
    }
  }

  [[nodiscard]] int64_t results(int64_t frames) const {
    return frames < seen_ ? plan.ready(frames, {}) : plan.results(framing_.fixed.value_or(seen_));
  }

  void apply(const ConstView& frames, const View& out, int64_t first) {
    detail::require_between("first", first, 0, detail::kMaxElements);
    const ConstView source = input(frames);
    detail::require_type("out", out.type, {frames.type});
    const View target = result(out, frames.type, 1, out.shape[frame_axis()]);
    const bool keeps_rate = plan.passes().back().needs_statistic;
    if (!keeps_rate || !arrays.same_elements(target, source)) {
      arrays.require_apart("out", target, "frames", source);
    }
    const int64_t own = seen_ - framing_.fill_bias / framing_.hop;
    if (std::exchange(in_all_, seen_) != seen_) {
      of_all_ = of_blocks_;
      add_waiting(of_all_, own);
    }
    const detail::Totals totals = {words(of_all_), seen_};
    if (!keeps_rate) {
      apply_in_order(source, target, first, totals);
    } else if (target.shape[1] > 0) {
      const detail::Extent extent = up_to(std::min(own, first + source.shape[1]));
      const detail::Arena::Use use(arena_);
      run({.input = source,
           .out = target,
           .extents = {&extent, 1},
           .origin = first,
           .first = first,
           .earlier = totals,
           .how = kOnThisThread});
    }
  }

  void reset() { seen_ = in_blocks_ = in_all_ = 0; }

  [[nodiscard]] int64_t seen() const { return seen_; }

 private:
  static constexpr int64_t kBlock = 256;

  static View words(std::vector<double>& totals) {
    return {totals.data(), DataType::float32, {1, 1, 2 * std::ssize(totals)}};
  }

  [[nodiscard]] ConstView input(const ConstView& frames) const {
    detail::require_type("frames", frames.type, {DataType::float32, DataType::float64});
    detail::require_shape("frames", frames.shape, shape_of(1, frames.shape[frame_axis()], width_));
    return detail::swap_axes(arrays.input("frames", frames), 1, frame_axis());
  }

  [[nodiscard]] detail::Extent up_to(int64_t end) const {
    end = std::clamp<int64_t>(end, 0, framing_.fixed.value_or(detail::kMaxElements));
    return {end, end};
  }

  /// In the layout that frames arrive in.
  View waiting(int64_t first, int64_t count) {
    const View all =
        detail::swap_axes(view(waiting_, shape_of(1, kBlock + 1, width_)), 1, frame_axis());
    return detail::part_of(all, {0, first, 0}, {1, count, width_});
  }

  void add_waiting(std::vector<double>& totals, int64_t end) {
    const detail::Extent extent = up_to(end);
    const detail::Arena::Use use(arena_);
    run({.input = waiting(0, kBlock + 1),
         .extents = {&extent, 1},
         .origin = in_blocks_,
         .earlier = detail::Totals{words(totals), in_blocks_},
         .how = kOnThisThread});
  }

  /// For results that need their neighbours' frames.
  void apply_in_order(const ConstView& source, const View& target, int64_t first,
                      const detail::Totals& totals) {
    if (first == 0) {
      pump_.emplace(plan.part(0, plan.stages().size()), device, StreamOptions{}, source.type,
                    width_);
    }
    const int64_t next = pump_ ? pump_->progress(0).pushed : 0;
    detail::require(first == next, "first=", first, " must be 0 or ", next,
                    ", since each result needs several frames");
    pump_->totals = totals;
    const int64_t done = pump_->push({pump_->chunk("frames", source)}, target, {}, kOnThisThread);
    if (first + source.shape[1] >= seen_) {
      pump_->finish(
          detail::part_of(target, {0, done, 0}, {1, target.shape[1] - done, target.shape[2]}), {},
          {}, kOnThisThread);
    }
  }

  detail::Reach framing_;
  int64_t width_;
  std::vector<double> waiting_;
  /// Totals, and the frames that they were made from.
  std::vector<double> of_blocks_;
  std::vector<double> of_all_;
  int64_t in_blocks_ = 0;
  int64_t in_all_ = 0;
  int64_t seen_ = 0;
  detail::Arena arena_;
  std::optional<detail::PlanPump> pump_;
};

Normalizer::Normalizer(const AnalysisOptions& options)
    : state_(std::make_unique<State>(detail::make_plan(options))) {}
Normalizer::Normalizer(Normalizer&& other) noexcept = default;
Normalizer& Normalizer::operator=(Normalizer&& other) noexcept = default;
Normalizer::~Normalizer() = default;

void Normalizer::measure(const ConstView& frames) { state_->measure(frames); }

int64_t Normalizer::frames(int64_t measured) const { return state_->results(measured); }

Shape Normalizer::output_shape() const {
  return state_->shape_of(1, frames(state_->seen()), state_->plan.output().count);
}

void Normalizer::apply(const ConstView& frames, const View& out, int64_t first) {
  state_->apply(frames, out, first);
}

void Normalizer::reset() { state_->reset(); }

}  // namespace hopsize
