#include "gpu/kernels/row_pass.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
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
                   const char* direction, const std::function<void(const RowButterfly&)>& run) {
  group.builder.comment(detail::message(direction, " DFTs of size ", group.shape.row_radices[pass],
                                        " along the rows"));
  for_each_item(group.builder, RowButterfly::count(group.shape, lines, pass), [&](Int item) {
    const RowButterfly butterfly(group, lines, pass, item);
    group.builder.when(butterfly.exists() && is_live(butterfly.slot()), [&] { run(butterfly); });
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
  const bool along =
      has_few_lines() || crosses() || pass < first_shared_pass(group.shape, group.limits);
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
  // In the order of the threads, so that a warp's entries of a table lie together.
  const Int block =
      has_few_lines() ? outer_block_ * blocks_ + block_ : block_ * outer_blocks_ + outer_block_;
  return block * twiddled_rows() + (twiddled_rows() == 1 ? Int(0) : row());
}

int RowButterfly::first_bin_of(int kind) const {
  const int row = kind % twiddled_rows();
  const int block = kind / twiddled_rows();
  return has_few_lines() ? frequency(row, block / blocks_, block % blocks_)
                         : frequency(row, block % outer_blocks_, block / outer_blocks_);
}

bool RowButterfly::crosses() const { return lines_.passes_copy && pass_ == lines_.first_pass; }

std::array<Floats, 2> RowButterfly::parts(bool is_outer) const {
  if (!is_outer) {
    return {lines_.real_part(line_), lines_.imaginary_part(line_)};
  }
  const Int first = outer_block_ * (group_.shape.row_length() / outer_blocks_);
  return {group_.rows().real_part(line_of_tile_) + first,
          group_.rows().imaginary_part(line_of_tile_) + first};
}

std::vector<Float> RowButterfly::load_part(const Floats& part, const char* name) const {
  std::vector<Float> values;
  for (int t = 0; t < radix_; t += width_) {
    for (const Float& value : part.load(position_ + t * stride_, width_)) {
      values.push_back(value.named(name));
    }
  }
  return values;
}

std::vector<Complex> RowButterfly::load(bool may_cross) const {
  const auto [real, imaginary] = parts(may_cross && crosses());
  std::vector<Complex> values;
  if (!lines_.held_reals.empty()) {
    std::ranges::transform(lines_.held_reals, load_part(real, "im"), std::back_inserter(values),
                           [](Float re, Float im) {
                             return Complex{re, im};
                           });
    return values;
  }
  for (int t = 0; t < radix_; t += width_) {
    const std::vector<Float> re = real.load(position_ + t * stride_, width_);
    const std::vector<Float> im = imaginary.load(position_ + t * stride_, width_);
    for (int word = 0; word < width_; ++word) {
      values.push_back({re[word].named("re"), im[word].named("im")});
    }
  }
  return values;
}

void RowButterfly::store(const std::vector<Complex>& values, bool may_cross) const {
  const auto [real, imaginary] = parts(may_cross && crosses());
  for (int t = 0; t < radix_; t += width_) {
    std::vector<Float> re;
    std::vector<Float> im;
    for (int word = 0; word < width_; ++word) {
      re.push_back(values[t + word].re);
      im.push_back(values[t + word].im);
    }
    real.store(position_ + t * stride_, re);
    imaginary.store(position_ + t * stride_, im);
  }
}

std::vector<Complex> RowButterfly::look_up(
    int count, const std::function<std::complex<double>(int, int)>& value) const {
  return gpu::look_up(group_, kind(), kinds(), count,
                      [&](int entry, int field) { return value(first_bin_of(entry), field); });
}

std::vector<Complex> RowButterfly::twiddles() const {
  // Loads are scarcer than products, so most powers of the root follow from two that are loaded.
  const int step = kinds() > 1 && radix_ >= 10 ? static_cast<int>(std::sqrt(radix_)) : 1;
  const auto is_loaded = [&](int power) { return power < step || power % step == 0; };
  std::vector<int> powers;
  for (int power = 1; power < radix_; ++power) {
    if (is_loaded(power)) {
      powers.push_back(power);
    }
  }
  const std::vector<Complex> loaded =
      look_up(static_cast<int>(powers.size()), [&](std::int64_t bin, int index) {
        return detail::twiddle(bin * powers[index] * stride_, size());
      });
  std::vector<Complex> roots = {{1, 0}};
  auto next = loaded.begin();
  for (int power = 1; power < radix_; ++power) {
    roots.push_back(is_loaded(power) ? *next++ : roots[power - power % step] * roots[power % step]);
  }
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
      butterfly.store(butterfly.forward(butterfly.load(true)));
    });
  }
}

void inverse_row_passes(Group& group, const Lines& lines, int end, const SlotFilter& is_live) {
  for (int pass = end - 1; pass >= first_plain_pass(group.shape, lines); --pass) {
    in_place_pass(group, lines, pass, is_live, "Inverse", [](const RowButterfly& butterfly) {
      butterfly.store(butterfly.inverse(butterfly.load()), true);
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
    butterfly.store(butterfly.inverse(bins));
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
