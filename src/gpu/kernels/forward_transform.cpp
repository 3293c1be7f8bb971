#include "gpu/kernels/forward_transform.hpp"

#include "base/message.hpp"
#include "gpu/kernels/loops.hpp"
#include "gpu/kernels/mirror.hpp"
#include "gpu/kernels/row_pass.hpp"
#include "gpu/kernels/small_dft.hpp"

namespace hopsize::gpu {
namespace {

/// One thread's results of the last pass, held in variables across a branch or a barrier.
class LastPass {
 public:
  LastPass(Group& group, int pass, int n_fft, Int item)
      : group_(group),
        butterfly_(group, pass, item),
        radix_(group.shape.row_radices[pass]),
        n_fft_(n_fft) {}

  [[nodiscard]] Int slot() const { return butterfly_.slot(); }

  void compute(Bool is_live, const Measure& measure, int parts) {
    Builder& builder = group_.builder;
    const Complex silence = measure({});
    for (int t = 0; t < radix_ + (group_.shape.joins_ends ? 1 : 0); ++t) {
      real_.push_back(builder.variable("bin", silence.re));
      if (parts == 2) {
        imaginary_.push_back(builder.variable("bin_im", silence.im));
      }
    }
    const auto keep = [&](const std::vector<Complex>& bins) {
      for (std::size_t t = 0; t < bins.size(); ++t) {
        const Complex kept = measure(bins[t]);
        real_[t].set(kept.re);
        if (parts == 2) {
          imaginary_[t].set(kept.im);
        }
      }
    };
    builder.when(is_live, [&] {
      const std::vector<Complex> values = butterfly_.load();
      builder.when(
          has_joined_ends(), [&] { keep(end_bins(values)); },
          [&] { keep(row_bins(values, parts)); });
    });
  }

  /// The compiler drops the arithmetic of outputs that lie past `bins` in every thread.
  void hand_on(const BinSink& sink, int bins) const {
    Builder& builder = group_.builder;
    const TileShape& shape = group_.shape;
    const Int frame = frame_in_slot(shape, slot());
    const auto kept = [&](int t) {
      return Complex{real_[t].get(), imaginary_.empty() ? 0 : imaginary_[t].get()};
    };
    // The first row, and the last of an even radix, hold the mirror images of their own bins.
    const Int row = butterfly_.row();
    const Bool mirrors_are_new =
        shape.joins_ends ? Bool(true) : row > 0 && row < (shape.column_radix + 1) / 2;
    builder.when(
        has_joined_ends(),
        [&] {
          for (int t = 0; t <= radix_; ++t) {
            sink(frame, t * shape.rows(), kept(t));
          }
        },
        [&] {
          for (int t = 0; t < radix_; ++t) {
            if (std::min(t, radix_ - 1 - t) * (n_fft_ / radix_) >= bins) {
              continue;
            }
            const FoldedBin folded = fold_bin(butterfly_, t, radix_, n_fft_);
            builder.when(!folded.is_mirrored || mirrors_are_new,
                         [&] { sink(frame, folded.bin, kept(t)); });
          }
        });
  }

 private:
  [[nodiscard]] Bool has_joined_ends() const {
    return group_.shape.joins_ends && equal(butterfly_.row(), 0);
  }

  /// The bins at the multiples of R/2.
  static std::vector<Complex> end_bins(const std::vector<Complex>& values) {
    std::vector<Float> folded(2 * values.size());
    for (std::size_t column = 0; column < values.size(); ++column) {
      folded[column] = values[column].re;
      folded[values.size() + column] = values[column].im;
    }
    return real_dft(folded, std::vector<Float>(folded.size(), 1));
  }

  [[nodiscard]] std::vector<Complex> row_bins(const std::vector<Complex>& values, int parts) const {
    std::vector<Complex> bins = butterfly_.forward(values);
    for (int t = 0; t < radix_ && parts == 2; ++t) {
      const FoldedBin folded = fold_bin(butterfly_, t, radix_, n_fft_);
      Float& im = bins[t].im;
      im = select(folded.is_real, Float(0), select(folded.is_mirrored, -im, im));
    }
    return bins;
  }

  Group& group_;
  RowButterfly butterfly_;
  int radix_;
  int n_fft_;
  std::vector<Mutable<float>> real_;
  std::vector<Mutable<float>> imaginary_;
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
  forward_row_passes(group, 0, last_pass(), [&](Int slot) { return is_live(slot); });
  group.builder.comment(detail::message("Complex DFTs of size ", group.shape.row_radices.back(),
                                        " along the rows give the bins"));
}

Bool ForwardTransform::is_live(Int slot) const {
  return first_frame_ + frame_in_slot(group_.shape, slot) < live_frames_;
}

int ForwardTransform::last_pass() const {
  return static_cast<int>(group_.shape.row_radices.size()) - 1;
}

void ForwardTransform::transform_columns(const PaddedSignal& signal) {
  for_each_column(
      group_, plan_, signal, first_frame_, live_frames_,
      [&](Int slot, Int column, auto x, auto window) {
        group_.builder.comment(detail::message("A real DFT of size ", x.size()));
        std::vector<Complex> rows = real_dft(x, window);
        if (group_.shape.joins_ends) {
          // The sums of the even and of the odd samples.
          const Float half = rows.front().re * 0.5F;
          rows.front() = {fma(rows.back().re, 0.5F, half), fma(rows.back().re, -0.5F, half)};
        }
        for (int row = 0; row < group_.shape.rows(); ++row) {
          group_.store(group_.line(slot, row), column, rows[row]);
        }
      });
  group_.barrier();
}

void ForwardTransform::convolve(const PaddedSignal& signal) {
  const int n_fft = plan_.n_fft;
  bluestein_ = detail::make_bluestein(n_fft, n_fft, plan_.bins());
  for_each_column(group_, plan_, signal, first_frame_, live_frames_,
                  [&](Int slot, Int column, auto x, auto window) {
                    const Complex chirp =
                        look_up(group_, column, n_fft, [&](int j) { return bluestein_.chirp[j]; });
                    group_.store(slot, column, Complex{x[0] * window[0], 0} * chirp);
                  });
  const int zeros = bluestein_.length - n_fft;
  for_each_item(group_.builder, group_.shape.frames * zeros,
                [&](Int item) { group_.store(item / zeros, item % zeros + n_fft, {}); });
  group_.barrier();
  convolve_rows(group_, bluestein_, [&](Int slot) { return is_live(slot); });
}

void ForwardTransform::finish_convolution(const Measure& measure, Int frames, const BinSink& sink) {
  const int bins = plan_.bins();
  for_each_cell(group_.builder, {group_.shape.frames, frames, bins}, [&](Int frame, Int bin) {
    const Complex z = group_.load(frame, bin) *
                      look_up(group_, bin, bins, [&](int k) { return bluestein_.chirp[k]; });
    const Bool is_complex = bin > 0 && bin < (plan_.n_fft + 1) / 2;
    const Bool live = is_live(frame);
    sink(frame, bin, measure({select(live, z.re, 0), select(live && is_complex, z.im, 0)}));
  });
}

void ForwardTransform::finish(const Measure& measure, int parts, Int frames, const BinSink& sink) {
  if (group_.shape.is_convolution()) {
    finish_convolution(measure, frames, sink);
    return;
  }
  for_each_item(group_.builder, RowButterfly::count(group_.shape, last_pass()), [&](Int item) {
    LastPass pass(group_, last_pass(), plan_.n_fft, item);
    group_.builder.when(frame_in_slot(group_.shape, pass.slot()) < frames, [&] {
      pass.compute(is_live(pass.slot()), measure, parts);
      pass.hand_on(sink, bins_);
    });
  });
}

Sheet ForwardTransform::finish_in_workspace(const Measure& measure, int parts, int spared) {
  Builder& builder = group_.builder;
  Sheet sheet(group_.shape.frames, bins_, parts, group_.limits);
  const BinSink store = [&](Int frame, Int bin, const Complex& z) {
    builder.when(bins_ < plan_.bins() ? bin < bins_ : Bool(true),
                 [&] { sheet.store(frame, bin, z); });
  };
  const int items = RowButterfly::count(group_.shape, last_pass());
  if (group_.shape.is_convolution() || items > builder.threads()) {
    sheet.memory = group_.allocate(sheet.words());
    finish(measure, parts, group_.shape.frames, store);
  } else {
    // Every bin is in some thread's registers at once, so the sheet can take the rows' place.
    sheet.memory = group_.recycle(sheet.words(), spared);
    const Bool has_item = items == builder.threads() ? Bool(true) : builder.thread_id() < items;
    LastPass pass(group_, last_pass(), plan_.n_fft, builder.thread_id());
    pass.compute(has_item && is_live(pass.slot()), measure, parts);
    group_.barrier();
    builder.when(has_item, [&] { pass.hand_on(store, bins_); });
  }
  sheet.clear_margin(builder);
  group_.barrier();
  return sheet;
}

}  // namespace hopsize::gpu
