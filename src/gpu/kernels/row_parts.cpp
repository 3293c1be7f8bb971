#include "gpu/kernels/row_parts.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/arithmetic.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {
namespace {

int lines_that_fit(const TileShape& shape, int length, const Limits& limits) {
  const Multiprocessor& unit = limits.multiprocessor;
  const int share =
      unit.shared_bytes / std::max(shape.resident_groups, 1) - unit.bytes_kept_for_group;
  return std::min(limits.max_shared_bytes, share) / (8 * shape.stride_for(length, limits));
}

void copy_part(Group& group, const Lines& part, int total, bool inwards) {
  Builder& builder = group.builder;
  const int length = group.shape.row_length() / group.shape.blocks_before(part.first_pass);
  const int width = group.shape.access_width(group.limits);
  const int runs =
      detail::ceil_div(group.shape.convolves_rows() ? group.shape.columns() : length, width);
  const int lines = group.shape.lines();
  const int threads = builder.threads();
  const Int items =
      (total % part.count == 0 ? Int(part.count) : min(total - part.first, part.count)) * runs;
  // All loads of a batch are in flight before its first store.
  const int batch = copies(group.limits, kLoadsInFlight / 2);
  builder.loop("first_item", builder.thread_id(), items, batch * threads, [&](Int first) {
    std::vector<std::pair<Floats, std::vector<Float>>> loaded;
    for (int step = 0; step < batch; ++step) {
      // Past the end, a thread copies its first item again.
      const Int item =
          step == 0 ? first : select(first + step * threads < items, first + step * threads, first);
      const Int line = item / runs;
      const Int position = item % runs * width;
      const Int number = part.first + line;
      for (const auto half : {&Lines::real_part, &Lines::imaginary_part}) {
        const Floats outer =
            (group.rows().*half)(number % lines) + (number / lines * length + position);
        const Floats inner = (part.*half)(line) + position;
        loaded.emplace_back(inwards ? inner : outer, (inwards ? outer : inner).load(0, width));
      }
    }
    for (const auto& [target, values] : loaded) {
      target.store(0, values);
    }
  });
}

}  // namespace

int first_shared_pass(const TileShape& shape, const Limits& limits) {
  if (shape.room != Room::scratch || shape.convolves_rows()) {
    return 0;
  }
  // Consecutive lines end in consecutive bins, which should fill a transaction.
  const int least = shape.is_convolution() ? 1 : 8;
  int pass = shape.passes_in_columns();
  while (pass < shape.last_pass() &&
         lines_that_fit(shape, shape.row_length() / shape.blocks_before(pass), limits) < least) {
    ++pass;
  }
  return pass;
}

void for_each_part(Group& group, PartCopies moves, Bool is_live,
                   const std::function<void(const Lines&)>& body) {
  const TileShape& shape = group.shape;
  if (shape.room != Room::scratch) {
    body(group.rows());
    return;
  }
  Builder& builder = group.builder;
  const int pass = first_shared_pass(shape, group.limits);
  const int length = shape.row_length() / shape.blocks_before(pass);
  const int total = shape.lines() * shape.blocks_before(pass);
  const int fit = std::max(lines_that_fit(shape, length, group.limits), 1);
  const int count = shape.is_convolution() && total % kLinesOverBanks == 0 && fit >= kLinesOverBanks
                        ? std::min(fit, total) / kLinesOverBanks * kLinesOverBanks
                        : detail::ceil_div(total, detail::ceil_div(total, fit));
  const int stride = shape.stride_for(length, group.limits);
  const bool passes_copy = !shape.convolves_rows() && pass < shape.last_pass();
  builder.comment("A part of the rows at a time, in shared memory");
  builder.repeat("part", detail::ceil_div(total, count), [&](Int number) {
    const Lines part = {
        group.staging(2 * count * stride), count, stride, pass, number * count, passes_copy};
    if (moves.in && !passes_copy) {
      builder.when(is_live, [&] { copy_part(group, part, total, true); });
      group.barrier();
    }
    body(part);
    if (moves.out && !passes_copy) {
      builder.when(is_live, [&] { copy_part(group, part, total, false); });
    }
    group.barrier();
  });
}

}  // namespace hopsize::gpu
