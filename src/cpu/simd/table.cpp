#include "cpu/simd/convert.hpp"
#include "cpu/simd/descriptors.hpp"
#include "cpu/simd/frames.hpp"
#include "cpu/simd/in_frame.hpp"
#include "cpu/simd/products.hpp"
#include "cpu/simd/spectra.hpp"
#include "cpu/simd/transpose.hpp"

HOPSIZE_SIMD_BEGIN
namespace {

template <class T>
Simd<T> make_simd() {
  static_assert(kLanes<T> <= kMaxLanes);
  return {
      .lanes = kLanes<T>,
      .registers = kRegisters,
      .radices = make_radices<T>(),
      .in_frame = make_in_frame_loops<T>(),
      .descriptors = make_descriptor_loops<T>(),
      .read = read<T>,
      .write = write<T>,
      .stream = stream<T>,
      .gather = gather<T>,
      .split_phases = phase_splitter<T>(),
      .scatter = scatter<T>,
      .load_runs = load_runs<T>,
      .preemphasize = preemphasize<T>,
      .preemphasize_frames = preemphasize_frames<T>,
      .detrend = detrend<T>,
      .convolve = convolve<T>,
      .convolve_tile = convolve_tile<T>,
      .modulate = modulate<T, false>,
      .modulate_lanes = modulate<T, true>,
      .modulate_parts = modulate_parts<T>,
      .modulate_mirrored = modulate_mirrored<T>,
      .filter_squares = filter_squares<T>,
      .interleave = interleave<T>,
      .collect = collect<T>,
      .from_polar = from_polar<T>,
      .squared_magnitude = squared_magnitude<T>,
      .scale_bins = scale_bins<T>,
      .raise = raise<T>,
      .weigh = weigh<T>,
      .logarithm = logarithm<T>,
      .largest = largest<T>,
      .clamp = clamp<T>,
      .standardize = standardize<T>,
      .accumulate = accumulate<T>,
      .update_moments = update_moments<T>,
      .join_sides = join_sides<T>,
      .sum_products = sum_products<T>,
      .overlap_add = overlap_add<T>,
      .overlap_rows = overlap_rows<T>,
  };
}

}  // namespace

InstructionSet make_instruction_set() {
  return {kTargetId, make_simd<float>(), make_simd<double>()};
}

HOPSIZE_SIMD_END
