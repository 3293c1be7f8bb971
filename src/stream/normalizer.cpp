#include <algorithm>
#include <limits>
#include <numeric>

#include "api/arrays.hpp"
#include "engine/views.hpp"
#include "hopsize/stream.hpp"
#include "plan/checks.hpp"
#include "plan/moments.hpp"

namespace hopsize {

using std::int64_t;

bool needs_whole_clip(const AnalysisOptions& options) {
  return options.standardize || (options.log && options.log->top);
}

AnalysisOptions unnormalized(const AnalysisOptions& options) {
  AnalysisOptions earlier = options;
  if (needs_whole_clip(options)) {
    earlier.fixed_frames.reset();
    earlier.standardize.reset();
  }
  if (options.log && options.log->top) {
    earlier.log->top.reset();
    earlier.cepstrum.reset();
  }
  return earlier;
}

/// Works on {1, frames, values}.
class Normalizer::State {
 public:
  explicit State(const AnalysisOptions& options)
      : plan_(detail::make_plan(options)),
        arrays_(Device().engine()),
        frame_axis_(plan_.layout == Layout::frames_last ? 2 : 1),
        width_(plan_.standardize ? plan_.values() : plan_.bands()),
        moments_(width_),
        scales_(width_),
        pending_(width_),
        frame_(width_) {
    detail::require(
        needs_whole_clip(options),
        "these options have nothing to normalize: neither standardize nor log_top is set");
  }

  void measure(const ConstView& frames) {
    const ConstView checked = input(frames);
    for (int64_t frame = 0; frame < checked.shape[1]; ++frame, ++seen_) {
      // Only the next frame shows that this one is not the zeroed last one.
      if (plan_.zero_last_frame && seen_ > 0) {
        count(pending_);
      }
      read(checked, frame, pending_);
      if (!plan_.zero_last_frame) {
        count(pending_);
      }
    }
  }

  [[nodiscard]] Shape output_shape() const {
    return shape_of(plan_.fixed_frames ? *plan_.fixed_frames : seen_, plan_.values());
  }

  void apply(const ConstView& frames, const View& out, int64_t first) {
    detail::require_between("first", first, 0, detail::kMaxElements);
    const ConstView source = input(frames);
    detail::require_type("out", out.type, {frames.type});
    const View checked =
        arrays_.output("out", out, shape_of(out.shape[frame_axis_], plan_.values()),
                       detail::Contiguous::rows_or_columns);
    const View target = detail::swap_axes(checked, 1, frame_axis_);
    if (!arrays_.same_elements(target, source)) {
      arrays_.require_apart("out", target, "frames", source);
    }
    if (plan_.standardize) {
      std::ranges::transform(moments_, scales_.begin(), [&](const detail::Moments& row) {
        return counted_ == 1 ? 0 : row.scale(*plan_.standardize);
      });
    }
    for (int64_t frame = 0; frame < target.shape[1]; ++frame) {
      const bool is_own = frame < source.shape[1] && first + frame < counted_;
      if (is_own) {
        read(source, frame, frame_);
        normalize(frame_);
      }
      write(target, frame, [&](int64_t value) { return is_own ? result(value) : plan_.fill; });
    }
  }

  void reset() {
    seen_ = counted_ = 0;
    peak_ = -std::numeric_limits<double>::infinity();
    std::ranges::fill(moments_, detail::Moments{});
  }

 private:
  [[nodiscard]] Shape shape_of(int64_t frames, int64_t values) const {
    return frame_axis_ == 2 ? Shape{1, values, frames} : Shape{1, frames, values};
  }

  [[nodiscard]] ConstView input(const ConstView& frames) const {
    detail::require_type("frames", frames.type, {DataType::float32, DataType::float64});
    detail::require_shape("frames", frames.shape, shape_of(frames.shape[frame_axis_], width_));
    return detail::swap_axes(arrays_.input("frames", frames), 1, frame_axis_);
  }

  /// Calls visit(value's number, element) along a frame.
  static void for_each_value(const ConstView& frames, int64_t frame, const auto& visit) {
    const auto walk = [&]<class T>(T* element) {
      for (int64_t value = 0; value < frames.shape[2]; ++value) {
        visit(value, element[value * frames.strides[2]]);
      }
    };
    void* first = detail::host_address(detail::part_of(frames, {0, frame, 0}, {}));
    frames.type == DataType::float64 ? walk(static_cast<double*>(first))
                                     : walk(static_cast<float*>(first));
  }

  static void read(const ConstView& frames, int64_t frame, std::vector<double>& values) {
    for_each_value(frames, frame, [&](int64_t value, auto element) { values[value] = element; });
  }

  static void write(const View& frames, int64_t frame, const auto& value_at) {
    for_each_value(frames, frame, [&]<class T>(int64_t value, T& element) {
      element = static_cast<T>(value_at(value));
    });
  }

  void count(const std::vector<double>& frame) {
    if (counted_ == plan_.fixed_frames) {
      return;
    }
    ++counted_;
    for (int value = 0; value < width_; ++value) {
      if (plan_.standardize) {
        moments_[value].merge({1, frame[value], 0});
      } else {
        peak_ = std::max(peak_, frame[value]);
      }
    }
  }

  void normalize(std::vector<double>& frame) const {
    for (int value = 0; value < width_; ++value) {
      frame[value] = plan_.standardize ? (frame[value] - moments_[value].mean) * scales_[value]
                                       : std::max(frame[value], peak_ - *plan_.log->range);
    }
  }

  /// A cepstrum follows the clamp, but comes before standardising.
  [[nodiscard]] double result(int64_t value) const {
    if (plan_.standardize || plan_.dct.empty()) {
      return frame_[value];
    }
    return std::inner_product(frame_.begin(), frame_.end(), plan_.dct.begin() + value * width_,
                              0.0);
  }

  detail::AnalysisPlan plan_;
  detail::ArrayRules arrays_;
  int frame_axis_;
  int width_;
  int64_t seen_ = 0;
  /// The clip's own frames among those.
  int64_t counted_ = 0;
  double peak_ = -std::numeric_limits<double>::infinity();
  std::vector<detail::Moments> moments_;
  std::vector<double> scales_;
  std::vector<double> pending_;
  std::vector<double> frame_;
};

Normalizer::Normalizer(const AnalysisOptions& options) : state_(std::make_unique<State>(options)) {}
Normalizer::Normalizer(Normalizer&& other) noexcept = default;
Normalizer& Normalizer::operator=(Normalizer&& other) noexcept = default;
Normalizer::~Normalizer() = default;

void Normalizer::measure(const ConstView& frames) { state_->measure(frames); }
Shape Normalizer::output_shape() const { return state_->output_shape(); }
void Normalizer::apply(const ConstView& frames, const View& out, int64_t first) {
  state_->apply(frames, out, first);
}
void Normalizer::reset() { state_->reset(); }

}  // namespace hopsize
