#include "plan/dct.hpp"

#include <cmath>
#include <cstdint>
#include <numbers>

#include "plan/checks.hpp"

namespace hopsize::detail {
namespace {

/// A DCT's rows or its bands, whose places are counted in half steps.
struct DctAxis {
  /// Whether the values lie beside the points that they are mirrored about, and not on them.
  bool halves;
  /// From one mirror to the other.
  int span;

  [[nodiscard]] int place(int index) const { return 2 * index + (halves ? 1 : 0); }
  /// A value on a mirror has no image.
  [[nodiscard]] double copies(int index) const { return place(index) % span == 0 ? 1 : 2; }
};

double lifted(const Cepstrum& cepstrum, int row, double norm) {
  // A lifter this small changes no bit, and dividing by it could overflow.
  if (cepstrum.lifter < 1 / kMaxReal) {
    return norm;
  }
  const double angle = std::numbers::pi * (row + *cepstrum.lifter_offset) / cepstrum.lifter;
  return norm * (1 + cepstrum.lifter / 2 * std::sin(angle));
}

}  // namespace

std::vector<double> make_dct(const Cepstrum& cepstrum, int bands) {
  const int rows = cepstrum.n_mfcc;
  require(rows >= 1 && rows <= bands, "n_mfcc=", rows, " must be from 1 to the number of bands, ",
          bands);
  require(std::int64_t{rows} * bands <= kMaxWeights, "n_mfcc=", rows, " times ", bands,
          " bands must be at most ", kMaxWeights);
  require_not_negative("lifter", cepstrum.lifter);
  require_between("lifter_offset", *cepstrum.lifter_offset, 0, 1);

  const int type = cepstrum.dct_type;
  require_between("dct_type", type, 1, 4);
  require(type != 1 || bands > 1, "dct_type=1 needs at least 2 bands");

  const int steps = type == 1 ? bands - 1 : bands;
  const DctAxis of_rows = {type >= 3, 2 * steps};
  const DctAxis of_bands = {type % 2 == 0, 2 * steps};
  // Every angle is a multiple of an eighth of a turn over `steps`.
  const int period = 8 * steps;
  std::vector<double> cosines(period);
  for (int i = 0; i < period; ++i) {
    cosines[i] = std::cos(2 * std::numbers::pi * i / period);
  }
  std::vector<double> matrix;
  matrix.reserve(static_cast<std::size_t>(rows) * bands);
  for (int row = 0; row < rows; ++row) {
    const double gain =
        lifted(cepstrum, row, cepstrum.orthonormal ? std::sqrt(of_rows.copies(row) / steps) : 2);
    for (int band = 0; band < bands; ++band) {
      const double share = of_bands.copies(band) / 2;
      matrix.push_back(gain * (cepstrum.orthonormal ? std::sqrt(share) : share) *
                       cosines[of_rows.place(row) * of_bands.place(band) % period]);
    }
  }
  return matrix;
}

}  // namespace hopsize::detail
