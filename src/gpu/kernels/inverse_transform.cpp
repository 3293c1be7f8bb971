#include "gpu/kernels/inverse_transform.hpp"

#include "base/message.hpp"
#include "gpu/kernels/column_window.hpp"
#include "gpu/kernels/convolution.hpp"
#include "gpu/kernels/loops.hpp"
#include "gpu/kernels/mirror.hpp"
#include "gpu/kernels/row_convolution.hpp"
#include "gpu/kernels/row_parts.hpp"
#include "gpu/kernels/small_dft.hpp"

namespace hopsize::gpu {
namespace {

/// With the inverse transform's 1 / N.
double scaled_window(const stage::InverseTransform& plan, int sample) {
  const int index = sample - plan.window_offset;
  return index >= 0 && index < plan.win_length() ? plan.window[index] / plan.n_fft : 0;
}

void transform_bins(Group& group, const Lines& lines, int n_fft, const SlotFilter& is_live,
                    const BinSource& source) {
  const int pass = group.shape.last_pass();
  const int radix = group.shape.row_radices[pass];
  group.builder.comment(detail::message("Inverse DFTs of size ", radix, " over the bins"));
  for_each_item(group.builder, RowButterfly::count(group.shape, lines, pass), [&](Int item) {
    const RowButterfly butterfly(group, lines, pass, item);
    group.builder.when(butterfly.exists() && is_live(butterfly.slot()), [&] {
      std::vector<Complex> bins;
      for (int t = 0; t < radix; ++t) {
        const FoldedBin folded = fold_bin(butterfly, t, radix, n_fft);
        const Complex z = source(butterfly.slot(), folded.bin);
        bins.push_back(
            {z.re, select(folded.is_real, Float(0), select(folded.is_mirrored, -z.im, z.im))});
      }
      butterfly.store(butterfly.inverse(bins));
    });
  });
  group.barrier();
}

void read_row_bins(Group& group, const Lines& lines, const SlotFilter& is_live,
                   const BinSource& source) {
  for_each_row_bin(group, lines, [&](const RowBin& cell) {
    group.builder.when(is_live(cell.slot), [&] {
      const Complex z = source(cell.slot, cell.bin);
      cell.re.store(0, z.re);
      cell.im.store(0, select(cell.is_real, Float(0), select(cell.is_mirrored, -z.im, z.im)));
    });
  });
  group.barrier();
}

void transform_columns(Group& group, const stage::InverseTransform& plan,
                       const SlotFilter& is_live) {
  const TileShape& shape = group.shape;
  const int radix = shape.column_radix;
  const int columns = shape.columns();
  const int teams = shape.frames / shape.frames_per_thread;
  group.builder.comment(detail::message("Inverse real DFTs of size ", radix, ", and the window"));
  for_each_item(group.builder, teams * columns, [&](Int item) {
    const Int column = (item % columns).named("column");
    const std::vector<Float> window = column_window(
        group, column, 0, radix, [&](int sample) { return scaled_window(plan, sample); });
    for (int own = 0; own < shape.frames_per_thread; ++own) {
      const Int slot = item / columns + own * teams;
      const auto store_rows = [&](const std::vector<Float>& x) {
        for (int row = 0; row < radix; ++row) {
          group.sample_row(slot, row).store(column, x[row] * window[row]);
        }
      };
      group.builder.when(
          is_live(slot),
          [&] {
            std::vector<Complex> rows(shape.rows());
            for (int row = 0; row < shape.rows(); ++row) {
              rows[row] = group.load(group.line(slot, row), column);
            }
            store_rows(inverse_real_dft(rows, radix));
          },
          [&] { store_rows(std::vector<Float>(radix)); });
    }
  });
  group.barrier();
}

/// The real part of the forward DFT of the conjugate bins, each mirrored one counting twice.
void convolve(Group& group, const stage::InverseTransform& plan, const SlotFilter& is_live,
              const BinSource& source, const Builder::Block& after_reading) {
  Builder& builder = group.builder;
  const int n_fft = plan.n_fft;
  const detail::Bluestein bluestein =
      detail::make_bluestein(n_fft, plan.bins(), n_fft, group.shape.row_length());
  const int columns = group.shape.columns();
  const int bins = plan.bins();
  const Chirp weights = {
      bins, [&](int k) { return bluestein.chirp[k] * (k == 0 || 2 * k == n_fft ? 1.0 : 2.0); }};
  for_each_item(builder, group.shape.frames * columns, [&](Int item) {
    const Int slot = item / columns;
    const Int column = (item % columns).named("column");
    builder.when(is_live(slot), [&] {
      std::vector<Complex> values;
      for (int first = 0; first < bins; first += columns) {
        const Int bin = first + columns <= bins ? column + first : min(column + first, bins - 1);
        const Complex z = source(slot, bin);
        const bool may_be_real = first == 0 || first + columns >= bins;
        const Bool is_complex = may_be_real ? bin > 0 && bin < (n_fft + 1) / 2 : Bool(true);
        values.push_back({z.re, select(is_complex, -z.im, 0)});
      }
      start_convolution(group, slot, column, values, weights);
    });
  });
  group.barrier();
  after_reading();
  convolve_rows(group, bluestein, is_live);
  end_convolution(
      group, [](Int) { return Bool(true); },
      {n_fft, [&](int j) { return bluestein.chirp[j] * scaled_window(plan, j); }},
      [&](Int slot, Int sample, const Complex& z) {
        group.sample_row(slot, 0).store(sample, select(is_live(slot), z.re, 0));
      });
  group.barrier();
}

}  // namespace

void inverse_transform(Group& group, const stage::InverseTransform& plan, const SlotFilter& is_live,
                       const BinSource& source, const Builder::Block& after_reading) {
  if (group.shape.is_convolution()) {
    convolve(group, plan, is_live, source, after_reading);
    return;
  }
  for_each_part(group, {.out = true}, is_live(0), [&](const Lines& lines) {
    if (group.shape.convolves_rows()) {
      read_row_bins(group, lines, is_live, source);
      transform_by_convolution(group, lines, true, is_live);
      return;
    }
    transform_bins(group, lines, plan.n_fft, is_live, source);
    after_reading();
    inverse_row_passes(group, lines, group.shape.last_pass(), is_live);
  });
  inverse_row_passes(group, group.rows(), first_shared_pass(group.shape, group.limits), is_live);
  transform_columns(group, plan, is_live);
}

Floats windowed_cell(const Group& group, const stage::InverseTransform& plan, Int index,
                     int later) {
  if (group.shape.is_convolution()) {
    return group.sample_row(0, 0) + index + (plan.window_offset + later);
  }
  // Cells that are whole rows apart share their division.
  const int columns = group.shape.columns();
  const int distance = plan.window_offset + later;
  const Int sample = index + distance % columns;
  return group.sample_row(0, sample / columns + distance / columns) + sample % columns;
}

}  // namespace hopsize::gpu
