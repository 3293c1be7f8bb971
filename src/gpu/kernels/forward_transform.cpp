#include "gpu/kernels/forward_transform.hpp"

#include <stdexcept>

#include "base/message.hpp"
#include "gpu/kernels/convolution.hpp"
#include "gpu/kernels/loops.hpp"
#include "gpu/kernels/mirror.hpp"
#include "gpu/kernels/row_convolution.hpp"
#include "gpu/kernels/row_parts.hpp"
#include "gpu/kernels/row_pass.hpp"
#include "gpu/kernels/small_dft.hpp"

namespace hopsize::gpu {
namespace {

/// One thread's results of the last pass, held in variables across a branch or a barrier.
class LastPass {
 public:
  LastPass(Group& group, const Lines& lines, int n_fft, Int item)
      : group_(group),
        butterfly_(group, lines, group.shape.last_pass(), item),
        radix_(butterfly_.radix()),
        n_fft_(n_fft) {}

  [[nodiscard]] const RowButterfly& butterfly() const { return butterfly_; }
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

  /// Hands on its share of each filter's sum over the real values.
  void weigh(std::span<const Filter> filters,
             const std::function<void(int band, Float)>& sink) const {
    const TileShape& shape = group_.shape;
    const Int row = butterfly_.row();
    const auto weigh_ends = [&] {
      for (int band = 0; band < std::ssize(filters); ++band) {
        Float sum = 0;
        for (int t = 0; t <= radix_; ++t) {
          sum = fma(real_[t].get(), literal(weight_at(filters[band], t * shape.rows())), sum);
        }
        sink(band, sum);
      }
    };
    group_.builder.when(has_joined_ends(), weigh_ends, [&] {
      // A row that mirrors itself holds each bin twice, but for DC and Nyquist.
      const Float share =
          shape.joins_ends ? Float(1)
                           : select(row > 0 && row < (shape.column_radix + 1) / 2, Float(1), 0.5F);
      for (int band = 0; band < std::ssize(filters); ++band) {
        Float sum = 0;
        for (int t = 0; t < radix_; ++t) {
          const Float weight =
              group_.look_up(butterfly_.kind(), butterfly_.kinds(), 1, [&](int kind, int) {
                const int bin = butterfly_.first_bin_of(shape.joins_ends
                                                            ? std::max(kind, 1) % butterfly_.kinds()
                                                            : kind) +
                                t * (n_fft_ / radix_);
                return weight_at(filters[band], std::min(bin, n_fft_ - bin)) *
                       (2 * bin % n_fft_ == 0 ? 2 : 1);
              })[0];
          sum = fma(real_[t].get(), weight, sum);
        }
        sink(band, sum * share);
      }
    });
  }

 private:
  static double weight_at(const Filter& filter, int bin) {
    const int tap = bin - filter.first_bin;
    return tap >= 0 && tap < std::ssize(filter.weights) ? filter.weights[tap] : 0;
  }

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
         4 * shape.words(group_.limits) / shape.frames <= group_.limits.max_shared_bytes &&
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
    pass.weigh(filters,
               [&](int band, Float sum) { sums.store(first + band * shape.frames * stride, sum); });
  });
  group_.barrier();
  sum_rows(group_.builder, sums, bands * shape.frames, shares, stride, [&] { group_.barrier(); });
  return [sums, stride, frames = shape.frames](Int frame, Int band) {
    return sums[(band * frames + frame) * stride];
  };
}

Sheet ForwardTransform::finish_in_workspace(const Measure& measure, int parts, int spared) {
  Builder& builder = group_.builder;
  Sheet sheet(group_.shape.frames, bins_, parts, group_.limits);
  const BinSink store = [&](Int frame, Int bin, const Complex& z) {
    builder.when(bins_ < plan_.bins() ? bin < bins_ : Bool(true),
                 [&] { sheet.store(frame, bin, z); });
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
