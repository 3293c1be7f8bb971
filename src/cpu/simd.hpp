#pragma once

// The seam between the engine, which is plain C++, and the loops that are compiled once for each
// SIMD target. Most loops work on a tile: an aligned array of vectors with one frame in each lane.
// Lanes never mix, so a frame's bits do not depend on its neighbours. Strides and offsets are in
// scalars; a count of a tile's values is a count of vectors.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/prefetcher.hpp"
#include "hopsize/view.hpp"

namespace hopsize::cpu {

inline constexpr int kMaxLanes = 16;
/// The samples that `gather` takes from each lane at a time.
inline constexpr int kGroup = 4;

/// Complex vectors whose parts lie apart.
template <class T>
struct Split {
  T* re = nullptr;
  T* im = nullptr;
  std::ptrdiff_t stride = 0;

  /// A forward transform between swapped parts is the inverse transform.
  [[nodiscard]] Split swapped() const { return {im, re, stride}; }
};

/// Real DFTs down the columns of a frame, with the window on one side and twiddles on the other.
/// Bin k of a column has its real part in row 2k and its imaginary part in row 2k + 1. The samples
/// may lie in the rows themselves.
template <class T>
struct ColumnPass {
  T* samples = nullptr;
  std::ptrdiff_t sample_stride = 0;
  T* rows = nullptr;
  std::ptrdiff_t row_stride = 0;
  /// For each column: `radix` window values, then the twiddles of bins 1 to radix / 2.
  const T* factors = nullptr;
  int columns = 0;
  /// For `forward_from_places`: where each column's `radix` samples start, aligned or not.
  const int* places = nullptr;
};

constexpr int column_factor_count(int radix) { return radix + radix / 2 * 2; }

template <class T>
struct RealRadix {
  int size = 0;
  void (*forward)(const ColumnPass<T>&) = nullptr;
  void (*inverse)(const ColumnPass<T>&) = nullptr;
  /// Only with `split_phases`.
  void (*forward_from_places)(const ColumnPass<T>&) = nullptr;
};

/// Where the last pass of a row puts the result that it would leave at each position.
template <class T>
struct Destination {
  T* re = nullptr;
  /// Null for the squared magnitude alone.
  T* im = nullptr;
  const int* offsets = nullptr;
  /// Factors of the imaginary parts.
  const T* signs = nullptr;
};

template <class T>
struct ComplexRadix {
  /// Each butterfly takes consecutive vectors, `stride` scalars after those of the one before.
  using LastPass = void (*)(const Split<T>& row, int butterflies, std::ptrdiff_t stride,
                            const Destination<T>&);

  int size = 0;
  /// Decimation in frequency, in place, on `blocks` runs of size * span values.
  void (*twiddled)(const Split<T>& row, int blocks, int span, const T* twiddles) = nullptr;
  LastPass to_bins = nullptr;
  LastPass to_power = nullptr;
};

template <class T>
struct Radices {
  std::vector<RealRadix<T>> real;
  std::vector<ComplexRadix<T>> complex;
};

/// Real DFTs of size 2 * lanes down the columns of one frame, for InFrameRows.
template <class T>
struct BlockPass {
  /// A vector for each column, with its bins 1 to `lanes`.
  Split<T> rows;
  /// A scalar for each column: its bin 0.
  T* first_row = nullptr;
  /// For each block of columns: 2 * lanes vectors of the window, then the twiddles of each bin. The
  /// last block ends with the last column.
  const T* factors = nullptr;
  int columns = 0;
  /// Takes its steps among each block's arithmetic, which hides their waits.
  Prefetcher* upcoming = nullptr;
};

/// One for every eight cache lines of its bins.
constexpr int steps_in_block(int lanes) { return lanes * lanes / 64; }

/// A frame's powers as the rows leave them, and where its bins go.
template <class T>
struct FoldedPowers {
  const T* powers = nullptr;
  T epsilon = 0;
  T* bins = nullptr;
};

/// None of these touches the bins that are multiples of 2 * lanes.
template <class T>
struct InFrameLoops {
  void (*forward_blocks)(const T* samples, const BlockPass<T>&);
  /// Meanwhile unfolds the square roots of an earlier frame: they have an execution unit to
  /// themselves.
  void (*forward_blocks_beside_roots)(const T* samples, const BlockPass<T>&,
                                      const FoldedPowers<T>&);
  /// Meanwhile asks for the memory that the frame's complex bins will go to.
  void (*forward_blocks_beside_prefetches)(const T* samples, const BlockPass<T>&, const T* bins);
  void (*inverse_blocks)(const BlockPass<T>&, T* sums);
  /// Between the rows' results and a frame's bins, as pairs of parts.
  void (*unfold)(const Split<T>& folded, int columns, T* bins);
  void (*fold)(const T* bins, int columns, const Split<T>& folded);
  void (*unfold_powers)(const FoldedPowers<T>&, int columns, bool roots);
  /// Makes a tile in place. From its second vector on lie squares with a vector of each frame: of
  /// result 0, of the last result, of result 1, and so on.
  void (*unfold_squares)(T* tile, int columns);
};

inline constexpr int kBandsTogether = 4;

/// `count` consecutive values from `first`, to be weighted by the next `count` weights.
struct Band {
  int first = 0;
  int count = 0;
  /// kBandsTogether bands from here on have this count, and their weights take turns.
  bool leads_group = false;
};

/// log2(max(x + epsilon, floor)) * scale + offset.
template <class T>
struct LogTerms {
  T epsilon = 0;
  T floor = 0;
  T scale = 1;
  T offset = 0;
};

struct PolarForm {
  bool is_logarithmic = false;
  /// Or else a real and then an imaginary vector.
  bool gives_pairs = false;
  /// With pairs: how far on the values lie that are asked for meanwhile.
  std::ptrdiff_t magnitudes_ahead = 0;
  std::ptrdiff_t phases_ahead = 0;
};

/// Where a step also stores its tile's vectors, if anywhere. It asks for the next tile's place too,
/// so that its arithmetic hides both waits for memory.
template <class T>
struct Outlet {
  T* first = nullptr;
  std::ptrdiff_t stride = 0;
};

/// A tile as `count` runs of `width` vectors.
struct TileRows {
  int width = 0;
  int count = 1;
  std::ptrdiff_t stride = 0;
};

/// Runs of contiguous scalars.
struct Block {
  std::int64_t rows = 1;
  std::int64_t count = 0;
  std::ptrdiff_t from_stride = 0;
  std::ptrdiff_t to_stride = 0;
};

/// A filter for each row: `terms` runs of `count` weights, each run filled up to whole vectors.
template <class T>
struct Taps {
  const T* weights = nullptr;
  int count = 0;
  int terms = 1;
};

/// One result: its first sample, and where the polynomial of its row's terms is taken.
template <class T>
struct TapPlace {
  int start;
  int row;
  T fraction;
};

/// Each leaves one vector, of what it finds down a tile of `count`, but for `squared_gaps`.
template <class T>
struct DescriptorLoops {
  void (*inner_product)(const T* x, const T* y, int count, T* sum);
  /// The square of each frequency's distance from the vector `center`.
  void (*squared_gaps)(const T* frequencies, int count, const T* center, T* tile);
  /// How many of the running sums lie below the vector `limit`.
  void (*count_sums_below)(const T* tile, int count, const T* limit, T* found);
  /// The mean of the `ends` largest values, or of the smallest. `room` holds as many vectors.
  void (*mean_of_ends)(const T* tile, int count, int ends, bool largest, T* room, T* mean);
  /// How often a value below `limit` and one that is not follow each other.
  void (*count_crossings)(const T* tile, int count, T limit, T* found);
};

template <class T>
struct Simd {
  int lanes = 0;
  int registers = 0;
  Radices<T> radices;
  /// Only for wide vectors of float.
  std::optional<InFrameLoops<T>> in_frame;
  DescriptorLoops<T> descriptors;

  /// Converts `count` scalars that lie `stride` apart. A complex type is read as its parts' type.
  void (*read)(const void* from, DataType, std::ptrdiff_t stride, std::int64_t count, T* to);
  void (*write)(const T* from, const Block&, DataType, void* to);
  /// Copies past the caches, which saves reading the target first.
  void (*stream)(const T* from, const Block&, T* to);

  /// Lays the `count` scalars of each lane's source along the tile's rows, after `offset` zeros and
  /// before as many as fill them. Writes each row up to a multiple of kGroup.
  void (*gather)(const T* const* sources, int count, int offset, TileRows, T* tile);
  /// Sample n of `count` goes to rows[n % hop * stride + n / hop]. They fill at least a hop for
  /// each lane, and the last hop has all of its samples, or at least kGroup. Only for wide
  /// vectors of float.
  void (*split_phases)(const T* samples, int count, int hop, std::ptrdiff_t stride, T* rows);
  /// Lane l of the tile becomes the `count` scalars at targets[l].
  void (*scatter)(const T* tile, int count, T* const* targets);
  /// Fills a tile from `count` runs of frames, real (1 part) or complex (2 parts).
  void (*load_runs)(const T* from, std::ptrdiff_t stride, int count, int parts, T* tile);

  /// y[i] = x[i + 1] - (1 - complement) * x[i] on scalars; y may be x.
  void (*preemphasize)(const T* x, std::int64_t count, T complement, T* y);
  /// The same in place down a tile, the first value being its own predecessor.
  void (*preemphasize_frames)(T* tile, int count, T complement, bool removes_mean);
  void (*detrend)(T* tile, int count, bool linear);
  /// On scalars. May read up to a vector past the last sample.
  void (*convolve)(const T* x, const Taps<T>&, const TapPlace<T>*, int count, T* y);
  /// The same from tile to tile, with one term, whose runs are not filled up. Writes whole groups.
  void (*convolve_tile)(const T* x, const Taps<T>&, const TapPlace<T>*, int count, T* y);

  /// to[i] = from[i] * factors[i], complex. A null imaginary part is zero, or is not wanted.
  void (*modulate)(const Split<T>& from, const T* factors, int count, const Split<T>& to);
  /// The same with a factor for each lane: a vector of real parts, then one of imaginary parts.
  void (*modulate_lanes)(const Split<T>& from, const T* factors, int count, const Split<T>& to);
  /// These take two factors for each lane, and read pairs of parts if there is no `from.im`.
  /// to[i] = from[i].re * first + from[i].im * second.
  void (*modulate_parts)(const Split<T>& from, const T* factors, int count, const Split<T>& to);
  /// Value k of `to` is that of `from` * first + the conjugate of value `last` - k * second.
  void (*modulate_mirrored)(const Split<T>& from, int last, const T* factors, int count,
                            const Split<T>& to);
  /// For each square of `lanes` vectors: a DFT across the lanes between twiddles, a response, and
  /// the way back. It takes `lanes` factors of each kind, laid out as for `modulate_lanes`.
  void (*filter_squares)(const Split<T>& row, const T* factors, int count);
  /// From vectors that are real and imaginary in turn to pairs of parts. `to` may be `from`.
  void (*interleave)(const T* from, int count, T* to);
  /// row[i] is the bin at offsets[i], its imaginary part times signs[i].
  void (*collect)(const Split<T>& bins, const int* offsets, const T* signs, int count,
                  const Split<T>& row);
  void (*from_polar)(const T* magnitudes, const T* phases, int count, PolarForm, T* bins);
  void (*squared_magnitude)(const Split<T>& bins, int count, T* power);
  /// bins[k] *= gains[k] * raised[k] / (power[k] + epsilon), or 0 where that divisor is. With a
  /// null `raised`, by the gains alone.
  void (*scale_bins)(T* bins, int count, const T* gains, const T* raised, const T* power,
                     T epsilon);

  /// x = (x + epsilon)^exponent.
  void (*raise)(T* tile, int count, T epsilon, double exponent);
  void (*weigh)(const T* tile, const Band* bands, int count, const T* weights, T* sums, Outlet<T>);
  /// Returns the largest result that is not NaN.
  T (*logarithm)(T* tile, int count, const LogTerms<T>&, Outlet<T>);
  T (*largest)(const T* tile, int count);
  /// x = max(x + shift, lowest) on scalars, where a NaN stays a NaN.
  void (*clamp)(T* x, std::int64_t count, T shift, T lowest);
  /// x = (x - means[row]) * scales[row] on the block's scalars, or by column.
  void (*standardize)(T* x, const Block&, bool by_row, const T* means, const T* scales);

  /// Both take in the first `frames` lanes of a tile, which is number `index` of its run.
  void (*accumulate)(const T* tile, int count, int frames, int index, T* sums);
  void (*update_moments)(const T* tile, int count, int frames, int index, T* means, T* squares);

  /// All n_fft bins of a complex signal, from the one-sided spectra of its parts, of which the
  /// second may be null. Lanes from `frames` on become zero.
  void (*join_sides)(const T* real, const T* imaginary, int n_fft, int frames, T* bins);
  /// The sum of conj(x[k]) * y[k] over all lanes of some tiles. If x is y, only its real part.
  void (*sum_products)(const T* x, const T* y, TileRows tiles, T* real, T* imaginary);

  /// Sums the first `frames` lanes, `hop` apart, into the tile's first `hop` values. `carry` holds
  /// the count - hop partial sums that pass from one tile to the next.
  void (*overlap_add)(T* tile, int count, int hop, int frames, T* carry);
  /// out[t * hop + j] = the sum of rows[t - q][q * hop + j] over falling q, for `steps` rows that
  /// lie `stride` apart, and for each channel's run of taps. May read and write up to a vector
  /// past the end.
  void (*overlap_rows)(const T* rows, const Block& channels, std::ptrdiff_t stride, int steps,
                       int hop, T* out);
};

/// Everything that is compiled for one SIMD target.
struct InstructionSet {
  /// Highway's bit for it.
  std::int64_t id = 0;
  Simd<float> float32;
  Simd<double> float64;
};

}  // namespace hopsize::cpu
