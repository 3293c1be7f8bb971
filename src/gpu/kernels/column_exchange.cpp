#include "gpu/kernels/column_exchange.hpp"

#include <algorithm>
#include <iterator>

#include "base/arithmetic.hpp"
#include "gpu/kernels/frame_reader.hpp"
#include "gpu/kernels/row_pass.hpp"

namespace hopsize::gpu {

ColumnExchange::ColumnExchange(Group& group) : group_(group) {
  const TileShape& shape = group.shape;
  if (!shape.parts_take_turns) {
    return;
  }
  const auto variable = [&] { return group.builder.variable<float>("waiting", 0); };
  waiting_.resize(shape.frames_per_thread * detail::ceil_div(shape.column_items(), shape.threads));
  for (Waiting& own : waiting_) {
    std::generate_n(std::back_inserter(own.ends), 2 * first_plain_row(), variable);
    std::generate_n(std::back_inserter(own.imaginary_parts), shape.rows() - first_plain_row(),
                    variable);
  }
}

void ColumnExchange::send(Int slot, Int column, std::span<const Complex> bins) {
  const TileShape& shape = group_.shape;
  const Waiting* waiting = shape.parts_take_turns ? &waiting_.at(sent_++) : nullptr;
  for (int end = 0; end < 2 * first_plain_row(); ++end) {
    // Half the sum of the even samples, or of the odd ones.
    const Float sum = fma(bins.back().re, end == 0 ? 0.25F : -0.25F, bins.front().re * 0.25F);
    store_end(slot, column, end, sum, 0);
    if (waiting != nullptr) {
      waiting->ends[end].set(sum);
    }
  }
  for (int row = first_plain_row(); row < shape.rows(); ++row) {
    const Int line = group_.line(slot, row);
    if (waiting == nullptr) {
      group_.store(line, column, bins[row]);
    } else {
      group_.rows().real_part(line).store(column, bins[row].re);
      waiting->imaginary_parts[row - first_plain_row()].set(bins[row].im);
    }
  }
}

void ColumnExchange::finish() const {
  Builder& builder = group_.builder;
  const TileShape& shape = group_.shape;
  group_.barrier();
  if (!shape.parts_take_turns) {
    return;
  }
  builder.comment("Each row's thread takes its real parts, and the imaginary ones follow");
  const Int thread = builder.thread_id();
  const Int item = shape.lines() == shape.threads ? thread : min(thread, shape.lines() - 1);
  group_.held_reals = RowButterfly(group_, group_.rows(), 0, item).load_reals();
  group_.barrier();
  auto waiting = waiting_.begin();
  for_each_own_column(group_, [&](Int slot, Int column) {
    for (int end = 0; end < std::ssize(waiting->ends); ++end) {
      store_end(slot, column, end, waiting->ends[end].get(), 1);
    }
    int row = first_plain_row();
    for (const Mutable<float>& part : waiting->imaginary_parts) {
      group_.rows().real_part(group_.line(slot, row++)).store(column, part.get());
    }
    ++waiting;
  });
  group_.barrier();
}

void ColumnExchange::store_end(Int slot, Int column, int end, Float value, int turn) const {
  const TileShape& shape = group_.shape;
  if (!shape.parts_take_turns) {
    group_.sample_cell(slot, end * shape.rows(), column).store(0, value);
    return;
  }
  const Int place = column + end * shape.columns();
  group_.builder.when(equal(place % 2, turn), [&] {
    group_.rows().real_part(group_.line(slot, 0)).store(place / 2, value);
  });
}

}  // namespace hopsize::gpu
