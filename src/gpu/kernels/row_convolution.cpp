#include "gpu/kernels/row_convolution.hpp"

#include "base/arithmetic.hpp"
#include "gpu/kernels/loops.hpp"
#include "gpu/kernels/small_dft.hpp"

namespace hopsize::gpu {
namespace {

/// The last part of the rows may have fewer lines than the others.
Bool line_exists(const Group& group, const Lines& lines, Int line) {
  const int total = group.shape.lines();
  return total % lines.count == 0 ? Bool(true) : lines.first + line < total;
}

/// The convolution's first pass after the chirp, or its last pass before it. The twiddles that join
/// the rows go with the chirp on the samples' side.
void outer_pass(Group& group, const Lines& lines, const detail::Bluestein& bluestein, bool is_first,
                bool inverts, const SlotFilter& is_live) {
  const TileShape& shape = group.shape;
  const int count = shape.columns();
  const int radix = shape.row_radices[0];
  const int stride = shape.row_length() / radix;
  const bool turns = is_first != inverts;
  for_each_item(group.builder, lines.count * stride, [&](Int item) {
    const Int line = (item / stride).named("line");
    const Int place = item % stride;
    const Int number = lines.first + line;
    group.builder.when(line_exists(group, lines, line) && is_live(group.slot_of_line(number)), [&] {
      const std::vector<Complex> chirp = look_up(
          group, turns ? group.row_of_line(number) * stride + place : place,
          (turns ? shape.rows() : 1) * stride, detail::ceil_div(count, stride),
          [&](int entry, int t) {
            const std::int64_t at = entry % stride + t * stride;
            return at < count ? bluestein.chirp[at] *
                                    detail::twiddle(entry / stride * at, count * shape.column_radix)
                              : 0;
          });
      const int used = static_cast<int>(chirp.size());
      const Floats re = lines.real_part(line) + place;
      const Floats im = lines.imaginary_part(line) + place;
      std::vector<Complex> values(radix);
      for (int t = 0; t < (is_first ? used : radix); ++t) {
        values[t] = {re[t * stride], im[t * stride]};
        if (is_first) {
          // Past the row's end lies anything, and the inverse is the conjugates' conjugate DFT.
          const Bool counts = (t + 1) * stride <= count ? Bool(true) : place < count - t * stride;
          values[t] = Complex{select(counts, values[t].re, 0),
                              select(counts, inverts ? -values[t].im : values[t].im, 0)} *
                      chirp[t];
        }
      }
      values = is_first ? dft(values) : inverse_dft(values);
      for (int t = 0; t < (is_first ? radix : used); ++t) {
        const Complex z = is_first ? values[t] : values[t] * chirp[t];
        re.store(t * stride, z.re);
        im.store(t * stride, inverts && !is_first ? -z.im : z.im);
      }
    });
  });
  group.barrier();
}

}  // namespace

void transform_by_convolution(Group& group, const Lines& lines, bool inverts,
                              const SlotFilter& is_live) {
  const int count = group.shape.columns();
  const detail::Bluestein bluestein =
      detail::make_bluestein(count, count, count, group.shape.row_length());
  group.builder.comment("Each row's DFT, as a convolution");
  outer_pass(group, lines, bluestein, true, inverts, is_live);
  filter_lines(group, lines, bluestein, is_live);
  outer_pass(group, lines, bluestein, false, inverts, is_live);
}

void for_each_row_bin(Group& group, const Lines& lines,
                      const std::function<void(const RowBin&)>& body) {
  const int radix = group.shape.column_radix;
  const int size = radix * group.shape.columns();
  for_each_item(group.builder, lines.count * group.shape.columns(), [&](Int item) {
    const Int line = item % lines.count;
    const Int place = item / lines.count;
    const Int row = group.row_of_line(lines.first + line);
    const Int bin = (row + place * radix).named("bin");
    const Bool is_mirrored = bin > size / 2;
    group.builder.when(line_exists(group, lines, line), [&] {
      body({.slot = group.slot_of_line(lines.first + line),
            .bin = min(bin, size - bin),
            .is_mirrored = is_mirrored,
            .is_repeated = is_mirrored && (equal(row, 0) || equal(2 * row, radix)),
            .is_real = equal(bin, 0) || equal(2 * bin, size),
            .re = lines.real_part(line) + place,
            .im = lines.imaginary_part(line) + place});
    });
  });
}

}  // namespace hopsize::gpu
