#include "gpu/kernels/group.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "hopsize/device.hpp"

namespace hopsize::gpu {

using detail::round_up;

Group::Group(const char* kernel_name, const TileShape& shape, const Limits& limits, int row_words)
    : builder(kernel_name, shape.threads, shape.resident_groups),
      shape(shape),
      limits(limits),
      line_stride_(shape.line_stride(limits)),
      row_words_(std::max(shape.words(limits), row_words)) {
  const bool in_scratch = shape.room == Room::scratch;
  memory_ = in_scratch ? scratch() : shared();
  (in_scratch ? scratch_words_ : shared_words_) =
      round_up(std::max(row_words_, 1), in_scratch ? kLineWords : 4);
  // Its first use may lie in a branch, which others cannot see into.
  if (shape.room == Room::rows_shared) {
    scratch();
  }
}

Floats Group::shared() {
  if (!shared_) {
    shared_ = builder.shared<float>("tile", 0);
  }
  return *shared_;
}

Floats Group::scratch() {
  if (!scratch_) {
    const Floats all = builder.binding<float>("workspace", ir::Space::output);
    scratch_ = all + builder.group_id() * builder.parameter("workspace_words");
    scratch_words_ = kLineWords;
  }
  return *scratch_;
}

void Group::reshape(const TileShape& next) {
  shape = next;
  held_reals.clear();
  line_stride_ = shape.line_stride(limits);
}

void Group::barrier() {
  if (shape.room == Room::shared) {
    builder.shared_barrier();
  } else {
    builder.memory_barrier();
  }
}

Floats Group::allocate(int words) {
  const bool fits = 4 * (shared_words_ + round_up(words, 4)) <= limits.max_shared_bytes;
  const bool is_shared = shape.room == Room::shared || (shape.room == Room::rows_shared && fits);
  int& used = is_shared ? shared_words_ : scratch_words_;
  return (is_shared ? shared() : scratch()) +
         std::exchange(used, used + round_up(words, is_shared ? 4 : kLineWords));
}

Floats Group::staging(int words) {
  shared_words_ = std::max(shared_words_, round_up(words, 4));
  return shared();
}

Floats Group::recycle(int words, int spared) {
  recycled_ = std::max(recycled_, round_up(spared, 4));
  if (recycled_ + words > row_words_) {
    return allocate(words);
  }
  return memory_ + std::exchange(recycled_, recycled_ + round_up(words, 4));
}

Int Group::line(Int slot, Int row) const {
  return shape.bins_fastest ? slot * shape.rows() + row : slot + row * shape.frames;
}

Int Group::slot_of_line(Int line) const {
  return shape.bins_fastest ? line / shape.rows() : line % shape.frames;
}

Int Group::row_of_line(Int line) const {
  return shape.bins_fastest ? line % shape.rows() : line / shape.frames;
}

Floats Group::sample_row(Int slot, Int row) const {
  if (shape.is_convolution()) {
    return rows().real_part(slot) + row * shape.columns();
  }
  // The rows after the real parts' lie in the imaginary parts.
  const int gap = shape.bins_fastest ? shape.lines() - shape.rows() : 0;
  return rows().real_part(line(slot, row) +
                          (gap == 0 ? Int(0) : select(row < shape.rows(), Int(0), gap)));
}

Floats Group::sample_cell(Int slot, Int row, Int column) const {
  Floats cell = sample_row(slot, row) + column;
  if (shape.joins_ends) {
    const Int sum = row / shape.rows() * shape.columns() + column;
    const Floats joined = rows().real_part(line(slot, 0) + sum % 2 * shape.lines()) + sum / 2;
    cell.offset = select(equal(row % shape.rows(), 0), joined.offset, cell.offset);
  }
  return cell;
}

Complex Group::load(Int line, Int position) const {
  return {rows().real_part(line)[position], rows().imaginary_part(line)[position]};
}

void Group::store(Int line, Int position, const Complex& value) const {
  rows().real_part(line).store(position, value.re);
  rows().imaginary_part(line).store(position, value.im);
}

std::vector<Float> Group::look_up(Int index, int entries, int record_size,
                                  const std::function<double(int, int)>& value) {
  std::vector<Float> record;
  bool is_constant = true;
  for (int cell = record_size; is_constant && cell < entries * record_size; ++cell) {
    is_constant = value(cell / record_size, cell % record_size) == value(0, cell % record_size);
  }
  if (is_constant) {
    for (int field = 0; field < record_size; ++field) {
      record.push_back(literal(value(0, field)));
    }
    return record;
  }
  const int width = !limits.wide_access ? 1 : record_size > 2 ? 4 : record_size;
  std::vector<double> contents;
  for (int first = 0; first < record_size; first += width) {
    for (int entry = 0; entry < entries; ++entry) {
      for (int field = first; field < first + width; ++field) {
        contents.push_back(field < record_size ? value(entry, field) : 0);
      }
    }
  }
  const Floats table = builder.table(contents);
  for (int first = 0; first < record_size; first += width) {
    const std::vector<Float> fields = table.load(index * width + first * entries, width);
    record.insert(record.end(), fields.begin(), fields.end());
  }
  record.resize(record_size);
  return record;
}

TileKernel Group::finish() {
  TileKernel result{builder.finish(), shape, shared_words_, scratch_words_};
  if (shared_) {
    result.kernel.arrays[shared_->array].size = shared_words_;
  }
  // Holding the compiler to more groups than fit would only make it spill.
  if (shape.resident_groups > 0) {
    result.kernel.resident_groups = result.shape.resident_groups =
        groups_that_fit(shape.resident_groups, shape.threads, 4 * shared_words_, limits);
  }
  return result;
}

TileKernel first_that_fits(std::span<const TileShape> shapes, const Limits& limits,
                           const std::function<TileKernel(const TileShape&)>& build) {
  for (TileShape shape : shapes) {
    shape.threads = std::min(shape.threads, limits.max_threads);
    shape.parts_take_turns = shape.parts_take_turns && shape.can_take_turns();
    if (shape.frames > shape.threads ||
        (shape.room != Room::scratch && 4 * shape.words(limits) > limits.max_shared_bytes)) {
      continue;
    }
    TileKernel result = build(shape);
    if (4 * result.shared_words <= limits.max_shared_bytes) {
      return result;
    }
  }
  throw DeviceError("no tile shape fits the device's threads and shared memory");
}

}  // namespace hopsize::gpu
