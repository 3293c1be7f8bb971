#include "gpu/kernels/tile_shape.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/arithmetic.hpp"
#include "gpu/kernels/loops.hpp"

namespace hopsize::gpu {

int TileShape::blocks_before(int pass) const {
  return std::accumulate(row_radices.begin(), row_radices.begin() + pass, 1, std::multiplies{});
}

int TileShape::access_width(const Limits& limits) const {
  return limits.wide_access ? std::gcd(row_radices.back(), 4) : 1;
}

int TileShape::stride_for(int length, const Limits& limits) const {
  return row_radices.empty() ? 0 : (length / access_width(limits) | 1) * access_width(limits);
}

int TileShape::line_stride(const Limits& limits) const {
  return room == Room::scratch && !row_radices.empty() ? detail::round_up(row_length(), kLineWords)
                                                       : stride_for(row_length(), limits);
}

int TileShape::words(const Limits& limits) const {
  const std::int64_t part = std::int64_t{lines()} * line_stride(limits);
  // A sheet of powers, with its padding, is to take the rows' place.
  const std::int64_t powers =
      frames * (std::int64_t{column_radix} * row_length() / 2 + 1) + 2 * kLanes;
  return std::min<std::int64_t>(parts_take_turns ? std::max(part, powers) : 2 * part, 1 << 28);
}

bool TileShape::leaves_out_bins_from(int bin) const {
  return !is_convolution() && !convolves_rows() && 2 * bin < column_radix * row_length() &&
         bin % (column_radix * blocks_before(last_pass())) == 0;
}

bool TileShape::can_take_turns(TileUse use) const {
  return use != TileUse::synthesis && room == Room::shared && column_radix >= 8 &&
         row_radices.size() == 1 && lines() <= threads;
}

int TileShape::values_in_registers() const {
  return std::max(column_radix, 2 * std::ranges::max(row_radices));
}

int last_pass_items(const TileShape& shape) {
  return shape.rows() * shape.row_length() / shape.row_radices.back();
}

int sums_in_registers(const TileShape& shape) {
  const int sums = detail::ceil_div(shape.frames * last_pass_items(shape), shape.threads) *
                   shape.row_radices.back();
  const bool has_plain_rows =
      !shape.is_convolution() && !shape.convolves_rows() && shape.room != Room::scratch;
  return has_plain_rows && sums <= 2 * kMaxRowRadix ? sums : 0;
}

int registers_of_thread(int warps, const Limits& limits) {
  // Each of four schedulers has a quarter of them, and hands them out in eights.
  return std::min(limits.multiprocessor.registers / (32 * detail::round_up(warps, 4)) / 8 * 8, 255);
}

int groups_that_fit(int wanted, int threads, int shared_bytes, const Limits& limits) {
  const Multiprocessor& unit = limits.multiprocessor;
  const int by_memory = unit.shared_bytes / std::max(shared_bytes + unit.bytes_kept_for_group, 1);
  return std::max(
      std::min({wanted, unit.groups, unit.threads / detail::round_up(threads, 32), by_memory}), 1);
}

}  // namespace hopsize::gpu
