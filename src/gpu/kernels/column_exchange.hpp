#pragma once

#include <span>
#include <vector>

#include "gpu/kernels/group.hpp"

namespace hopsize::gpu {

/// Takes the bins of each column's real DFT to the threads of the rows.
class ColumnExchange {
 public:
  explicit ColumnExchange(Group& group);

  /// Once for each call of `for_each_column`'s body.
  void send(Int slot, Int column, std::span<const Complex> bins);
  /// Ends in a barrier.
  void finish() const;

 private:
  /// What a column has for the second turn. Either of the joined ends may be an imaginary part.
  struct Waiting {
    std::vector<Mutable<float>> ends;
    std::vector<Mutable<float>> imaginary_parts;
  };

  [[nodiscard]] int first_plain_row() const { return group_.shape.joins_ends ? 1 : 0; }
  void store_end(Int slot, Int column, int end, Float value, int turn) const;

  Group& group_;
  std::vector<Waiting> waiting_;
  std::size_t sent_ = 0;
};

}  // namespace hopsize::gpu
