#include "gpu/kernels/row_pass.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/message.hpp"
#include "gpu/kernels/loops.hpp"
#include "gpu/kernels/row_parts.hpp"
#include "gpu/kernels/small_dft.hpp"

namespace hopsize::gpu {
namespace {

template <class Index>
Index reverse_digits(Index number, std::span<const int> radices) {
  Index reversed = 0;
  for (auto radix = radices.rbegin(); radix != radices.rend(); ++radix) {
    reversed = reversed * *radix + number % *radix;
    number = number / *radix;
  }
  return reversed;
}

/// A convolution's first pass goes with its chirp.
int first_plain_pass(const TileShape& shape, const Lines& lines) {
  return std::max(lines.first_pass, shape.convolves_rows() ? 1 : shape.passes_in_columns());
}

void in_place_pass(Group& group, const Lines& lines, int pass, const SlotFilter& is_live,
                   const char* direction,
                   const std::function<std::vector<Complex>(const RowButterfly&)>& compute) {
  group.builder.comment(detail::message(direction, " DFTs of size ", group.shape.row_radices[pass],
                                        " along the rows"));
  for_each_item(group.builder, RowButterfly::count(group.shape, lines, pass), [&](Int item) {
    const RowButterfly butterfly(group, lines, pass, item);
    group.builder.when(butterfly.exists() && is_live(butterfly.slot()),
                       [&] { butterfly.store(compute(butterfly)); });
  });
  group.barrier();
}

}  // namespace

int RowButterfly::count(const TileShape& shape, const Lines& lines, int pass) {
  return lines.count * (shape.row_length() / shape.blocks_before(lines.first_pass)) /
         shape.row_radices[pass];
}

RowButterfly::RowButterfly(Group& group, const Lines& lines, int pass, Int item)
    : group_(group),
      lines_(lines),
      pass_(pass),
      radix_(group.shape.row_radices[pass]),
      outer_blocks_(group.shape.blocks_before(lines.first_pass)),
      blocks_(group.shape.blocks_before(pass) / outer_blocks_),
      stride_(group.shape.row_length() / group.shape.blocks_before(pass + 1)),
      width_(stride_ == 1 ? group.shape.access_width(group.limits) : 1) {
  // Threads first fill the banks that one line's access would, and then step from line to line.
  // With few lines, or in scratch memory, they run along the row instead.
  const bool along = lines.count < 8 || pass < first_shared_pass(group.shape, group.limits);
  const int run = along ? stride_ : std::gcd(stride_, group.shape.access_width(group.limits));
  const Int rest = blocks_ * stride_ == run ? Int(0) : item / (run * lines.count);
  line_ = (rest.is_literal() ? item / run : item / run % lines.count).named("line");
  const Int number = lines.first + line_;
  line_of_tile_ = outer_blocks_ == 1 ? number : number % group.shape.lines();
  outer_block_ = outer_blocks_ == 1 ? Int(0) : number / group.shape.lines();
  block_ = blocks_ == 1 ? Int(0) : rest / (stride_ / run);
  position_ = block_ * (radix_ * stride_) + rest % (stride_ / run) * run + item % run;
}

Bool RowButterfly::exists() const {
  const int total = outer_blocks_ * group_.shape.lines();
  return total % lines_.count == 0 ? Bool(true) : lines_.first + line_ < total;
}

template <class Index>
Index RowButterfly::frequency(Index row, Index outer_block, Index block) const {
  const std::span earlier = std::span(group_.shape.row_radices).first(pass_);
  return row + reverse_digits(outer_block * blocks_ + block, earlier) * bins_apart();
}

Int RowButterfly::first_bin() const {
  return frequency(row(), outer_block_, block_).named("first_bin");
}

Int RowButterfly::kind() const {
  return (block_ * outer_blocks_ + outer_block_) * twiddled_rows() +
         (twiddled_rows() == 1 ? Int(0) : row());
}

int RowButterfly::first_bin_of(int kind) const {
  const int rows = twiddled_rows();
  return frequency(kind % rows, kind / rows % outer_blocks_, kind / rows / outer_blocks_);
}

std::vector<Complex> RowButterfly::load() const {
  std::vector<Complex> values;
  for (int t = 0; t < radix_; t += width_) {
    const std::vector<Float> re = lines_.real_part(line_).load(position_ + t * stride_, width_);
    const std::vector<Float> im =
        lines_.imaginary_part(line_).load(position_ + t * stride_, width_);
    for (int word = 0; word < width_; ++word) {
      values.push_back({re[word].named("re"), im[word].named("im")});
    }
  }
  return values;
}

void RowButterfly::store(const std::vector<Complex>& values) const {
  for (int t = 0; t < radix_; t += width_) {
    std::vector<Float> re;
    std::vector<Float> im;
    for (int word = 0; word < width_; ++word) {
      re.push_back(values[t + word].re);
      im.push_back(values[t + word].im);
    }
    lines_.real_part(line_).store(position_ + t * stride_, re);
    lines_.imaginary_part(line_).store(position_ + t * stride_, im);
  }
}

std::vector<Complex> RowButterfly::look_up(
    int count, const std::function<std::complex<double>(int, int)>& value) const {
  return gpu::look_up(group_, kind(), kinds(), count,
                      [&](int entry, int field) { return value(first_bin_of(entry), field); });
}

std::vector<Complex> RowButterfly::twiddles() const {
  std::vector<Complex> roots = look_up(radix_ - 1, [&](std::int64_t bin, int index) {
    return detail::twiddle(bin * (index + 1) * stride_, size());
  });
  roots.insert(roots.begin(), {1, 0});
  return roots;
}

std::vector<Complex> RowButterfly::forward(std::vector<Complex> values) const {
  if (std::has_single_bit(unsigned(radix_)) && radix_ >= 8 && kinds() > 1) {
    return twiddled_dft(
        values, look_up(radix_ / 2, [&](std::int64_t bin, int index) {
          const int quarter = static_cast<int>(std::bit_floor(unsigned(index)));
          const int stage = std::max(4 * quarter, 2);
          return detail::twiddle(
              bin * stride_ * (radix_ / stage) + (index - quarter) * (size() / stage), size());
        }));
  }
  const std::vector<Complex> roots = twiddles();
  for (int t = 0; t < radix_; ++t) {
    values[t] = values[t] * roots[t];
  }
  return dft(values);
}

std::vector<Complex> RowButterfly::inverse(const std::vector<Complex>& values) const {
  std::vector<Complex> result = inverse_dft(values);
  const std::vector<Complex> roots = twiddles();
  for (int t = 0; t < radix_; ++t) {
    result[t] = result[t] * conjugate(roots[t]);
  }
  return result;
}

void forward_row_passes(Group& group, const Lines& lines, int end, const SlotFilter& is_live) {
  for (int pass = first_plain_pass(group.shape, lines); pass < end; ++pass) {
    in_place_pass(group, lines, pass, is_live, "Complex", [](const RowButterfly& butterfly) {
      return butterfly.forward(butterfly.load());
    });
  }
}

void inverse_row_passes(Group& group, const Lines& lines, int end, const SlotFilter& is_live) {
  for (int pass = end - 1; pass >= first_plain_pass(group.shape, lines); --pass) {
    in_place_pass(group, lines, pass, is_live, "Inverse", [](const RowButterfly& butterfly) {
      return butterfly.inverse(butterfly.load());
    });
  }
}

void filter_lines(Group& group, const Lines& lines, const detail::Bluestein& bluestein,
                  const SlotFilter& is_live) {
  const int last = group.shape.last_pass();
  const int spacing = bluestein.length / group.shape.row_radices[last];
  const auto filter = [&](const RowButterfly& butterfly) {
    std::vector<Complex> bins = butterfly.forward(butterfly.load());
    const std::vector<Complex> response = butterfly.look_up(
        butterfly.radix(), [&](int bin, int t) { return bluestein.response[bin + t * spacing]; });
    std::ranges::transform(bins, response, bins.begin(), std::multiplies{});
    return butterfly.inverse(bins);
  };
  forward_row_passes(group, lines, last, is_live);
  in_place_pass(group, lines, last, is_live, "The response between two", filter);
  inverse_row_passes(group, lines, last, is_live);
}

void convolve_rows(Group& group, const detail::Bluestein& bluestein, const SlotFilter& is_live) {
  const int outer_passes = first_shared_pass(group.shape, group.limits);
  forward_row_passes(group, group.rows(), outer_passes, is_live);
  for_each_part(group, {.in = true, .out = true}, is_live(0),
                [&](const Lines& lines) { filter_lines(group, lines, bluestein, is_live); });
  inverse_row_passes(group, group.rows(), outer_passes, is_live);
}

std::vector<Complex> look_up(Group& group, Int index, int entries, int record_size,
                             const std::function<std::complex<double>(int, int)>& value) {
  const std::vector<Float> parts =
      group.look_up(index, entries, 2 * record_size, [&](int entry, int field) {
        const std::complex z = value(entry, field / 2);
        return field % 2 == 0 ? z.real() : z.imag();
      });
  std::vector<Complex> values;
  for (std::size_t field = 0; field < parts.size(); field += 2) {
    values.push_back({parts[field].named("factor_re"), parts[field + 1].named("factor_im")});
  }
  return values;
}

}  // namespace hopsize::gpu
