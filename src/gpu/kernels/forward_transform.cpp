#include "gpu/kernels/forward_transform.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/message.hpp"
#include "gpu/kernels/column_exchange.hpp"
#include "gpu/kernels/convolution.hpp"
#include "gpu/kernels/loops.hpp"
#include "gpu/kernels/mirror.hpp"
#include "gpu/kernels/row_convolution.hpp"
#include "gpu/kernels/row_parts.hpp"
#include "gpu/kernels/row_pass.hpp"
#include "gpu/kernels/small_dft.hpp"

namespace hopsize::gpu {
namespace {

/// One thread's results of the last pass, held in variables across a branch or a barrier. Joined
/// ends give the lower half of row 0 and the upper half of row R/2, and then the Nyquist bin.
class LastPass {
 public:
  LastPass(Group& group, const Lines& lines, int n_fft, Int item)
      : group_(group),
        butterfly_(group, lines, group.shape.last_pass(), item),
        radix_(butterfly_.radix()),
        n_fft_(n_fft) {}

  static int results(const TileShape& shape) {
    return shape.row_radices.back() + (shape.joins_ends ? 1 : 0);
  }

  [[nodiscard]] const RowButterfly& butterfly() const { return butterfly_; }
  [[nodiscard]] Int slot() const { return butterfly_.slot(); }

  /// Of the two-sided spectrum.
  [[nodiscard]] std::vector<Complex> bins() const {
    std::vector<Complex> bins = butterfly_.forward(butterfly_.load());
    if (!group_.shape.joins_ends) {
      return bins;
    }
    bins.emplace_back();
    change_when(has_joined_ends(), bins, 2, [&] {
      const std::vector<Complex> ends = untangle(std::span(bins).first(radix_));
      for (int t = 0; t < radix_; ++t) {
        bins[t] = 2 * t < radix_ ? ends[2 * t] : conjugate(ends[2 * (radix_ - t) - 1]);
      }
      bins.back() = ends.back();
    });
    return bins;
  }

  void compute(Bool is_live, const Measure& measure, int parts) {
    kept.assign(results(group_.shape), measure({}));
    change_when(is_live, kept, parts, [&] {
      std::vector<Complex> values = bins();
      for (int t = 0; t < radix_ && parts == 2; ++t) {
        const FoldedBin folded = place_of(t);
        Float& im = values[t].im;
        im = select(folded.is_real, Float(0), select(folded.is_mirrored, -im, im));
      }
      std::ranges::transform(values, kept.begin(), measure);
    });
  }

  /// The compiler drops the arithmetic of outputs that lie past `bins` in every thread.
  void hand_on(const BinSink& sink, int bins) const {
    Builder& builder = group_.builder;
    const Int frame = frame_in_slot(group_.shape, slot());
    for (int t = 0; t < radix_; ++t) {
      if (std::min(t, radix_ - 1 - t) * (n_fft_ / radix_) < bins) {
        const FoldedBin folded = place_of(t);
        builder.when(!folded.is_mirrored || !mirrors_itself(),
                     [&] { sink(frame, folded.bin, kept[t]); });
      }
    }
    builder.when(n_fft_ / 2 < bins && has_joined_ends(),
                 [&] { sink(frame, n_fft_ / 2, kept.back()); });
  }

  /// Its share of a filter's sum over the real values.
  [[nodiscard]] Float weigh(const Filter& filter) const {
    const TileShape& shape = group_.shape;
    const auto weight_at = [&](int bin) {
      const int tap = std::min(bin, n_fft_ - bin) - filter.first_bin;
      return tap >= 0 && tap < std::ssize(filter.weights) ? filter.weights[tap] : 0;
    };
    Float sum = select(has_joined_ends(), kept.back().re * literal(weight_at(n_fft_ / 2)), 0);
    for (int t = 0; t < radix_; ++t) {
      const auto weight = [&](int kind, int) {
        const bool is_last_row = shape.joins_ends && kind == 0 && 2 * t >= radix_;
        const int bin =
            (is_last_row ? shape.rows() : butterfly_.first_bin_of(kind)) + t * (n_fft_ / radix_);
        // A row that mirrors itself holds each bin twice, but for DC and Nyquist.
        return weight_at(bin) * (!shape.joins_ends && 2 * bin % n_fft_ == 0 ? 2 : 1);
      };
      sum =
          fma(kept[t].re, group_.look_up(butterfly_.kind(), butterfly_.kinds(), 1, weight)[0], sum);
    }
    return sum * select(mirrors_itself(), Float(0.5F), 1);
  }

  std::vector<Complex> kept;

 private:
  [[nodiscard]] Bool has_joined_ends() const {
    return group_.shape.joins_ends ? equal(butterfly_.row(), 0) : false;
  }

  /// The first row, and the last of an even radix, hold the mirror images of their own bins.
  [[nodiscard]] Bool mirrors_itself() const {
    const Int row = butterfly_.row();
    return group_.shape.joins_ends ? false : row < 1 || row >= (group_.shape.column_radix + 1) / 2;
  }

  [[nodiscard]] FoldedBin place_of(int t) const {
    const TileShape& shape = group_.shape;
    if (!shape.joins_ends) {
      return fold_bin(butterfly_, t, radix_, n_fft_);
    }
    const Int row = butterfly_.row();
    if (2 * t < radix_) {
      return {row + t * shape.column_radix, false, false};
    }
    return {-select(has_joined_ends(), Int(shape.rows()), row) + (n_fft_ - t * shape.column_radix),
            true, false};
  }

  /// Carries the first `parts` of the values, which `change` alters in place, out of a branch.
  void change_when(Bool condition, std::span<Complex> values, int parts,
                   const Builder::Block& change) const {
    Builder& builder = group_.builder;
    std::vector<std::pair<Float*, Mutable<float>>> variables;
    for (Complex& z : values) {
      variables.emplace_back(&z.re, builder.variable("bin", z.re));
      if (parts == 2) {
        variables.emplace_back(&z.im, builder.variable("bin_im", z.im));
      }
    }
    builder.when(condition, [&] {
      change();
      for (const auto& [value, variable] : variables) {
        variable.set(*value);
      }
    });
    for (const auto& [value, variable] : variables) {
      *value = variable.get();
    }
  }

  Group& group_;
  RowButterfly butterfly_;
  int radix_;
  int n_fft_;
};

}  // namespace

ForwardTransform::ForwardTransform(Group& group, const stage::Frame& plan,
                                   const PaddedSignal& signal, Int first_frame, Int live_frames,
                                   std::optional<int> bins)
    : group_(group),
      plan_(plan),
      first_frame_(first_frame),
      live_frames_(live_frames),
      bins_(bins.value_or(plan.bins())) {
  if (group.shape.is_convolution()) {
    convolve(signal);
    return;
  }
  transform_columns(signal);
  if (group.shape.convolves_rows()) {
    return;
  }
  const int passes = group.shape.room == Room::scratch
                         ? first_shared_pass(group.shape, group.limits)
                         : group.shape.last_pass();
  forward_row_passes(group, group.rows(), passes, [&](Int slot) { return is_live(slot); });
  group.builder.comment(detail::message("Complex DFTs of size ", group.shape.row_radices.back(),
                                        " along the rows give the bins"));
}

Bool ForwardTransform::is_live(Int slot) const {
  return first_frame_ + frame_in_slot(group_.shape, slot) < live_frames_;
}

int ForwardTransform::last_items(const Lines& lines) const {
  return RowButterfly::count(group_.shape, lines, group_.shape.last_pass());
}

void ForwardTransform::transform_columns(const PaddedSignal& signal) {
  ColumnExchange exchange(group_);
  for_each_column(group_, plan_, signal, first_frame_, live_frames_,
                  [&](Int slot, Int column, auto x, auto window) {
                    group_.builder.comment(detail::message("A real DFT of size ", x.size()));
                    exchange.send(slot, column, real_dft(x, window));
                  });
  exchange.finish();
}

void ForwardTransform::convolve(const PaddedSignal& signal) {
  const int n_fft = plan_.n_fft;
  bluestein_ = detail::make_bluestein(n_fft, n_fft, plan_.bins(), group_.shape.row_length());
  // The window is part of the chirp.
  const Chirp chirp = {n_fft, [&](int j) {
                         const int index = j - plan_.window_offset;
                         return index >= 0 && index < plan_.win_length()
                                    ? bluestein_.chirp[j] * plan_.window[index]
                                    : 0;
                       }};
  for_each_column(
      group_, plan_, signal, first_frame_, live_frames_,
      [&](Int slot, Int column, auto x, auto /*window*/) {
        std::vector<Complex> values(x.size());
        std::ranges::transform(x, values.begin(), [](Float sample) { return Complex{sample, 0}; });
        start_convolution(group_, slot, column, values, chirp);
      });
  group_.barrier();
  convolve_rows(group_, bluestein_, [&](Int slot) { return is_live(slot); });
}

void ForwardTransform::finish_convolution(const Measure& measure, int parts, Int frames,
                                          const BinSink& sink) {
  // The last chirp changes no magnitude.
  const Chirp chirp = {plan_.bins(), [&](int k) { return parts == 2 ? bluestein_.chirp[k] : 1; }};
  end_convolution(
      group_, [&](Int slot) { return slot < frames; }, chirp,
      [&](Int frame, Int bin, const Complex& z) {
        const Bool is_complex = parts == 1 ? Bool(true) : bin > 0 && bin < (plan_.n_fft + 1) / 2;
        const Bool live = is_live(frame);
        sink(frame, bin, measure({select(live, z.re, 0), select(live && is_complex, z.im, 0)}));
      });
}

void ForwardTransform::finish_convolved_rows(const Lines& lines, const Measure& measure, Int frames,
                                             const BinSink& sink) {
  transform_by_convolution(group_, lines, false, [&](Int slot) { return is_live(slot); });
  for_each_row_bin(group_, lines, [&](const RowBin& cell) {
    const Int frame = frame_in_slot(group_.shape, cell.slot);
    group_.builder.when(frame < frames && !cell.is_repeated, [&] {
      const Bool live = is_live(cell.slot);
      const Float im = cell.im[0];
      sink(frame, cell.bin,
           measure({select(live, cell.re[0], 0),
                    select(live && !cell.is_real, select(cell.is_mirrored, -im, im), 0)}));
    });
  });
}

void ForwardTransform::finish(const Measure& measure, int parts, Int frames, const BinSink& sink) {
  if (group_.shape.is_convolution()) {
    finish_convolution(measure, parts, frames, sink);
    return;
  }
  for_each_part(group_, {.in = true}, is_live(0), [&](const Lines& lines) {
    if (group_.shape.convolves_rows()) {
      finish_convolved_rows(lines, measure, frames, sink);
      return;
    }
    if (group_.shape.room == Room::scratch) {
      forward_row_passes(group_, lines, group_.shape.last_pass(),
                         [&](Int slot) { return is_live(slot); });
    }
    for_each_item(group_.builder, last_items(lines), [&](Int item) {
      LastPass pass(group_, lines, plan_.n_fft, item);
      const Bool is_wanted = frame_in_slot(group_.shape, pass.slot()) < frames;
      group_.builder.when(pass.butterfly().exists() && is_wanted, [&] {
        pass.compute(is_live(pass.slot()), measure, parts);
        pass.hand_on(sink, bins_);
      });
    });
  });
}

bool ForwardTransform::can_weigh(std::span<const Filter> filters) const {
  const auto is_level = [](const Filter& filter) {
    const std::span inner =
        std::span(filter.weights).subspan(std::min<std::size_t>(filter.weights.size(), 1));
    return inner.size() < 2 || std::ranges::count(inner, inner[0]) + 1 >= std::ssize(inner);
  };
  const TileShape& shape = group_.shape;
  return !shape.is_convolution() && !shape.convolves_rows() &&
         8 * std::int64_t{shape.rows()} * shape.line_stride(group_.limits) <=
             group_.limits.max_shared_bytes &&
         filters.size() <= 8 && std::ranges::all_of(filters, is_level);
}

std::function<Float(Int, Int)> ForwardTransform::weigh(const Measure& measure,
                                                       std::span<const Filter> filters) {
  const TileShape& shape = group_.shape;
  if (shape.room == Room::scratch) {
    throw std::logic_error("bands can only be summed from rows in shared memory");
  }
  const int bands = static_cast<int>(filters.size());
  const int shares = last_pass_items(shape);
  const int stride = shares | 1;
  const Floats sums = group_.allocate(bands * shape.frames * stride);
  for_each_item(group_.builder, last_items(group_.rows()), [&](Int item) {
    LastPass pass(group_, group_.rows(), plan_.n_fft, item);
    pass.compute(is_live(pass.slot()), measure, 1);
    const Int first = frame_in_slot(shape, pass.slot()) * stride + pass.butterfly().kind();
    for (int band = 0; band < bands; ++band) {
      sums.store(first + band * shape.frames * stride, pass.weigh(filters[band]));
    }
  });
  group_.barrier();
  sum_rows(group_.builder, sums, bands * shape.frames, shares, stride, [&] { group_.barrier(); });
  return [sums, stride, frames = shape.frames](Int frame, Int band) {
    return sums[(band * frames + frame) * stride];
  };
}

BinSums::BinSums(Group& group, int n_fft) : group_(group), n_fft_(n_fft) {
  const int rounds = detail::ceil_div(items(group.shape), group.shape.threads);
  std::generate_n(std::back_inserter(sums_), rounds * LastPass::results(group.shape),
                  [&] { return group.builder.variable<float>("sum", 0); });
}

void BinSums::for_each_round(const std::function<void(Int, const Mutable<float>*)>& body) const {
  Builder& builder = group_.builder;
  const Mutable<float>* sums = sums_.data();
  for_each_step(builder, builder.thread_id(), items(group_.shape), builder.threads(),
                static_cast<int>(sums_.size()), [&](Int item) {
                  body(item, std::exchange(sums, sums + LastPass::results(group_.shape)));
                });
}

void BinSums::add(const ForwardTransform& transform) const {
  for_each_round([&](Int item, const Mutable<float>* sum) {
    const LastPass pass(group_, group_.rows(), n_fft_, item);
    group_.builder.when(transform.is_live(pass.slot()), [&] {
      for (const Complex& z : pass.bins()) {
        sum->set(squared_magnitude(z, sum->get()));
        ++sum;
      }
    });
  });
}

Sheet BinSums::gather() const {
  Sheet sheet(group_.shape.frames, n_fft_ / 2 + 1, 1, group_.limits);
  sheet.memory = group_.recycle(sheet.words());
  for_each_round([&](Int item, const Mutable<float>* sums) {
    LastPass pass(group_, group_.rows(), n_fft_, item);
    for (int t = 0; t < LastPass::results(group_.shape); ++t) {
      pass.kept.push_back({sums[t].get(), 0});
    }
    pass.hand_on([&](Int frame, Int bin, const Complex& z) { sheet.store(frame, bin, z); },
                 sheet.values);
  });
  group_.barrier();
  return sheet;
}

Sheet ForwardTransform::finish_in_workspace(const Measure& measure, int parts, int spared) {
  Builder& builder = group_.builder;
  Sheet sheet(group_.shape.frames, bins_, parts, group_.limits);
  const bool gets_no_others = bins_ == plan_.bins() || group_.shape.leaves_out_bins_from(bins_);
  const BinSink store = [&](Int frame, Int bin, const Complex& z) {
    builder.when(gets_no_others ? Bool(true) : bin < bins_, [&] { sheet.store(frame, bin, z); });
  };
  const int items = last_items(group_.rows());
  if (group_.shape.is_convolution() || group_.shape.convolves_rows() ||
      group_.shape.room == Room::scratch || items > builder.threads()) {
    sheet.memory = group_.allocate(sheet.words());
    finish(measure, parts, group_.shape.frames, store);
  } else {
    // Every bin is in some thread's registers at once, so the sheet can take the rows' place.
    sheet.memory = group_.recycle(sheet.words(), spared);
    const Bool has_item = items == builder.threads() ? Bool(true) : builder.thread_id() < items;
    LastPass pass(group_, group_.rows(), plan_.n_fft, builder.thread_id());
    pass.compute(has_item && is_live(pass.slot()), measure, parts);
    group_.barrier();
    builder.when(has_item, [&] { pass.hand_on(store, bins_); });
  }
  sheet.clear_margin(builder);
  group_.barrier();
  return sheet;
}

}  // namespace hopsize::gpu
