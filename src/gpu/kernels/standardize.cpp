#include "gpu/kernels/standardize.hpp"

#include <algorithm>
#include <optional>

#include "gpu/kernels/clip.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {
namespace {

using ir::convert;

/// Of one row, about its first value so that a constant row has no variance at all.
struct Moments {
  Float pivot;
  Float count;
  Float mean;
  Float squares;

  [[nodiscard]] Float deviation(Float x) const { return (x - pivot) - mean; }
};

Moments merge(const Moments& earlier, const Moments& later) {
  const Float count = earlier.count + later.count;
  const Float step = later.mean - earlier.mean;
  const Float share = later.count / max(count, 1);
  return {earlier.pivot, count, fma(step, share, earlier.mean),
          fma(step * step, share * earlier.count, earlier.squares + later.squares)};
}

/// A group's few rows of one clip. The threads of a row share its frames.
class Rows {
 public:
  Rows(Builder& builder, const Fusion& fusion, const Limits& limits)
      : place(builder),
        clip(declare_clip(builder, place.clip)),
        builder_(builder),
        count_(standardize_rows(fusion.out)),
        lanes_(builder.threads() / count_),
        batch_(copies(limits, kLoadsInFlight / 2)) {
    own_ = builder.thread_id() % count_;
    lane = (builder.thread_id() / count_).named("lane");
    row = min(place.part * count_ + own_, fusion.values.count - 1).named("row");
    is_owned = place.part * count_ + own_ < fusion.values.count;
  }

  static int threads(const Fusion& fusion, const Limits& limits) {
    return std::max(group_threads(limits), standardize_rows(fusion.out));
  }

  [[nodiscard]] Float load(const Tensor& tensor, Int frame) const {
    return tensor.load(tensor.index(place.clip, frame, row));
  }

  void for_each(const Tensor& tensor, Int end, const std::function<void(Int, Float)>& body) const {
    builder_.loop("first_frame", lane, end, batch_ * lanes_, [&](Int first) {
      std::vector<Float> loaded;
      for (int step = 0; step < batch_; ++step) {
        const Int frame = first + step * lanes_;
        loaded.push_back(load(tensor, select(frame < end, frame, first)));
      }
      for (int step = 0; step < batch_; ++step) {
        const Int frame = first + step * lanes_;
        builder_.when(frame < end, [&] { body(frame, loaded[step]); });
      }
    });
  }

  Float sum(const char* name, const Tensor& tensor, Int end,
            const std::function<Float(Int, Float)>& term) const {
    const Floats sums = builder_.shared<float>(name, count_ * (lanes_ + 1));
    const Mutable<float> sum = builder_.variable<float>("sum", 0);
    for_each(tensor, end, [&](Int frame, Float x) { sum.set(sum.get() + term(frame, x)); });
    sums.store(own_ * (lanes_ + 1) + lane, sum.get());
    builder_.memory_barrier();
    sum_rows(builder_, sums, count_, lanes_, lanes_ + 1, [&] { builder_.shared_barrier(); });
    return sums[own_ * (lanes_ + 1)];
  }

  /// The mean first, and then the squares about it.
  [[nodiscard]] Moments moments(const Tensor& tensor, Int end, Float pivot, bool of_squares) const {
    Moments own{pivot, convert<float>(end), 0, 0};
    own.mean =
        sum("sums", tensor, end, [&](Int, Float x) { return x - pivot; }) / max(own.count, 1);
    if (of_squares) {
      own.squares = sum("square_sums", tensor, end,
                        [&](Int, Float x) { return own.deviation(x) * own.deviation(x); });
    }
    return own;
  }

  GroupPlace place;
  Clip clip;
  Int lane;
  Int row;
  Bool is_owned;

 private:
  Builder& builder_;
  int count_;
  int lanes_;
  int batch_;
  Int own_;
};

/// What a row's deviations are multiplied by, unless it gives zeros.
struct Gain {
  Gain(const Moments& all, const Standardization& options)
      : freedom(max(all.count - literal(options.ddof), 1)),
        root(sqrt(all.squares / freedom + literal(options.variance_epsilon))) {
    if (options.divides) {
      const Float deviation = root + literal(options.deviation_epsilon);
      is_degenerate = all.count <= literal(std::max(options.ddof, 1)) || deviation <= 0;
      factor = (1 / deviation).named("gain");
    }
  }

  Float freedom;
  Float root;
  Bool is_degenerate = false;
  Float factor = 1;
};

}  // namespace

ir::Kernel standardize_kernel(const Fusion& fusion, bool in_place, const Limits& limits) {
  const Standardization& options = std::get<stage::Standardize>(fusion.stages[0]);
  Builder builder("standardize", Rows::threads(fusion, limits));
  const Rows rows(builder, fusion, limits);
  const Clip& clip = rows.clip;
  std::optional<Tensor> features;
  if (!in_place) {
    features.emplace(builder, "features", ir::Space::input, fusion.input, limits);
  }
  const Tensor out(builder, "out", ir::Space::output, fusion.out, limits);
  const Int out_frames = builder.parameter("out_frames");
  const Bool measure = builder.parameter("measure") > 0;
  const Bool resume = builder.parameter("resume") > 0;
  const Bool apply = builder.parameter("apply") > 0;
  const Floats state = builder.binding<float>("moments", ir::Space::output) +
                       (rows.place.clip * fusion.values.count + rows.row) * kMomentWords;
  const Tensor& source = features ? *features : out;

  const Mutable<float> pivot = builder.variable<float>("pivot", 0);
  std::vector<Mutable<float>> earlier_fields;
  for (const char* name : {"count", "mean", "squares"}) {
    earlier_fields.push_back(builder.variable<float>(name, 0));
  }
  builder.when(
      resume,
      [&] {
        pivot.set(state[0]);
        for (int field = 0; field < 3; ++field) {
          earlier_fields[field].set(state[field + 1]);
        }
      },
      [&] { builder.when(clip.frames > 0, [&] { pivot.set(rows.load(source, 0)); }); });
  const Moments earlier{pivot.get(), earlier_fields[0].get(), earlier_fields[1].get(),
                        earlier_fields[2].get()};

  builder.comment("Each row's moments");
  const Moments own = rows.moments(source, select(measure && rows.is_owned, clip.frames, 0),
                                   earlier.pivot, options.divides);
  const Moments merged = merge(earlier, own);
  const Bool is_first = !resume;
  const Moments all{own.pivot, merged.count, select(is_first, own.mean, merged.mean),
                    select(is_first, own.squares, merged.squares)};
  builder.when(measure && rows.is_owned && equal(rows.lane, 0), [&] {
    int field = 0;
    for (const Float value : {all.pivot, all.count, all.mean, all.squares}) {
      state.store(field++, value);
    }
  });

  builder.comment("Each value less its row's mean, and perhaps over the row's deviation");
  const Gain gain(all, options);
  const Int end = select(apply && rows.is_owned, in_place ? clip.frames : out_frames, 0);
  rows.for_each(source, end, [&](Int frame, Float x) {
    const Float y = select(gain.is_degenerate, Float(0), all.deviation(x) * gain.factor);
    out.store(out.index(rows.place.clip, frame, rows.row),
              select(frame < clip.frames, y, literal(fusion.fill)));
  });
  return builder.finish();
}

ir::Kernel standardize_gradient_kernel(const Fusion& fusion, const Limits& limits) {
  const Standardization& options = std::get<stage::StandardizeGradient>(fusion.stages[0]);
  Builder builder("standardize_gradient", Rows::threads(fusion, limits));
  const Rows rows(builder, fusion, limits);
  const Tensor values(builder, "values", ir::Space::input, fusion.input, limits);
  const Tensor gradient(builder, "second_part", ir::Space::input, fusion.second, limits);
  const Tensor out(builder, "out", ir::Space::output, fusion.out, limits);
  const Int frames = select(rows.is_owned, rows.clip.frames, 0);
  const Int end = select(rows.is_owned, builder.parameter("out_frames"), 0);

  const Moments all = rows.moments(values, frames, rows.load(values, 0), true);
  const Gain gain(all, options);
  const Float mean_gradient = rows.sum("gradient_sums", gradient, frames, [](Int, Float x) {
    return x;
  }) / max(all.count, 1);
  const Float products = rows.sum("product_sums", values, frames, [&](Int frame, Float x) {
    return all.deviation(x) * rows.load(gradient, frame);
  });
  const Float slope = select(Bool(options.divides) && all.squares > 0,
                             products * gain.factor / (gain.root * gain.freedom), 0);
  rows.for_each(values, frames, [&](Int frame, Float x) {
    const Float own = rows.load(gradient, frame) - mean_gradient - slope * all.deviation(x);
    out.store(out.index(rows.place.clip, frame, rows.row),
              select(gain.is_degenerate, Float(0), own * gain.factor));
  });
  builder.loop("filled", frames + rows.lane, end, builder.threads() / standardize_rows(fusion.out),
               [&](Int frame) { out.store(out.index(rows.place.clip, frame, rows.row), 0); });
  return builder.finish();
}

}  // namespace hopsize::gpu
