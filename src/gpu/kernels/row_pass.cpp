#include "gpu/kernels/row_pass.hpp"

#include <numeric>

#include "base/message.hpp"
#include "gpu/kernels/loops.hpp"
#include "gpu/kernels/small_dft.hpp"

namespace hopsize::gpu {
namespace {

int blocks_before(const TileShape& shape, int pass) {
  return std::accumulate(shape.row_radices.begin(), shape.row_radices.begin() + pass, 1,
                         std::multiplies{});
}

template <class Index>
Index reverse_digits(Index number, std::span<const int> radices) {
  Index reversed = 0;
  for (auto radix = radices.rbegin(); radix != radices.rend(); ++radix) {
    reversed = reversed * *radix + number % *radix;
    number = number / *radix;
  }
  return reversed;
}

void in_place_pass(Group& group, int pass, const SlotFilter& is_live, const char* direction,
                   const std::function<std::vector<Complex>(const RowButterfly&)>& compute) {
  group.builder.comment(detail::message(direction, " DFTs of size ", group.shape.row_radices[pass],
                                        " along the rows"));
  for_each_item(group.builder, RowButterfly::count(group.shape, pass), [&](Int item) {
    const RowButterfly butterfly(group, pass, item);
    group.builder.when(is_live(butterfly.slot()), [&] { butterfly.store(compute(butterfly)); });
  });
  group.barrier();
}

}  // namespace

int RowButterfly::count(const TileShape& shape, int pass) {
  return shape.lines() * shape.row_length() / shape.row_radices[pass];
}

RowButterfly::RowButterfly(Group& group, int pass, Int item)
    : group_(group),
      pass_(pass),
      radix_(group.shape.row_radices[pass]),
      blocks_(blocks_before(group.shape, pass)),
      stride_(group.shape.row_length() / (blocks_ * radix_)),
      width_(stride_ == 1 ? group.shape.access_width(group.limits) : 1) {
  // Threads first fill the banks that one line's access would, and then step from line to line.
  // With few lines they run along the row instead.
  const int lines = group.shape.lines();
  const int run = lines < 8 ? stride_ : std::gcd(stride_, group.shape.access_width(group.limits));
  const Int rest = blocks_ * stride_ == run ? Int(0) : item / (run * lines);
  line_ = (rest.is_literal() ? item / run : item / run % lines).named("line");
  block_ = blocks_ == 1 ? Int(0) : rest / (stride_ / run);
  position_ = block_ * (radix_ * stride_) + rest % (stride_ / run) * run + item % run;
}

template <class Index>
Index RowButterfly::frequency(Index row, Index block) const {
  const std::span earlier = std::span(group_.shape.row_radices).first(pass_);
  return row + reverse_digits(block, earlier) * group_.shape.column_radix;
}

Int RowButterfly::first_bin() const { return frequency(row(), block_).named("first_bin"); }

std::vector<Complex> RowButterfly::load() const {
  std::vector<Complex> values;
  for (int t = 0; t < radix_; t += width_) {
    const std::vector<Float> re = group_.real_part(line_).load(position_ + t * stride_, width_);
    const std::vector<Float> im =
        group_.imaginary_part(line_).load(position_ + t * stride_, width_);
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
    group_.real_part(line_).store(position_ + t * stride_, re);
    group_.imaginary_part(line_).store(position_ + t * stride_, im);
  }
}

std::vector<Complex> RowButterfly::twiddles() const {
  const int rows = group_.shape.rows();
  const std::int64_t size = std::int64_t{group_.shape.column_radix} * group_.shape.row_length();
  const std::vector<Float> parts = group_.look_up(
      block_ * rows + row(), blocks_ * rows, 2 * (radix_ - 1), [&](int entry, int field) {
        const std::int64_t sample = std::int64_t{field / 2 + 1} * stride_;
        const std::complex root =
            detail::twiddle(sample * frequency(entry % rows, entry / rows), size);
        return field % 2 == 0 ? root.real() : root.imag();
      });
  std::vector<Complex> roots = {{1, 0}};
  for (std::size_t field = 0; field < parts.size(); field += 2) {
    roots.push_back({parts[field].named("twiddle_re"), parts[field + 1].named("twiddle_im")});
  }
  return roots;
}

std::vector<Complex> RowButterfly::forward(std::vector<Complex> values) const {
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

void forward_row_passes(Group& group, int first, int last, const SlotFilter& is_live) {
  for (int pass = first; pass < last; ++pass) {
    in_place_pass(group, pass, is_live, "Complex", [](const RowButterfly& butterfly) {
      return butterfly.forward(butterfly.load());
    });
  }
}

void inverse_row_passes(Group& group, int first, int last, const SlotFilter& is_live) {
  for (int pass = last - 1; pass >= first; --pass) {
    in_place_pass(group, pass, is_live, "Inverse", [](const RowButterfly& butterfly) {
      return butterfly.inverse(butterfly.load());
    });
  }
}

void convolve_rows(Group& group, const detail::Bluestein& bluestein, const SlotFilter& is_live) {
  const int last = static_cast<int>(group.shape.row_radices.size()) - 1;
  const int radix = group.shape.row_radices[last];
  const int spacing = bluestein.length / radix;
  forward_row_passes(group, 0, last, is_live);
  in_place_pass(
      group, last, is_live, "The response between two", [&](const RowButterfly& butterfly) {
        std::vector<Complex> bins = butterfly.forward(butterfly.load());
        const std::vector<Float> response =
            group.look_up(butterfly.first_bin(), spacing, 2 * radix, [&](int entry, int field) {
              const std::complex gain = bluestein.response[entry + field / 2 * spacing];
              return field % 2 == 0 ? gain.real() : gain.imag();
            });
        for (std::size_t t = 0; t < bins.size(); ++t) {
          bins[t] = bins[t] * Complex{response[2 * t], response[2 * t + 1]};
        }
        return butterfly.inverse(bins);
      });
  inverse_row_passes(group, 0, last, is_live);
}

Complex look_up(Group& group, Int index, int count,
                const std::function<std::complex<double>(int)>& value) {
  const std::vector<Float> parts = group.look_up(index, count, 2, [&](int entry, int field) {
    return field == 0 ? value(entry).real() : value(entry).imag();
  });
  return {parts[0], parts[1]};
}

}  // namespace hopsize::gpu
