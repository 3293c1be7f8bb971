#include "plan/dct.hpp"

#include <cmath>
#include <cstdint>
#include <numbers>

#include "plan/checks.hpp"

namespace hopsize::detail {
namespace {

double row_gain(const Cepstrum& cepstrum, int row, int bands) {
  const double norm = cepstrum.orthonormal ? std::sqrt((row == 0 ? 1.0 : 2.0) / bands) : 2;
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

  // Every angle is a multiple of a quarter turn over `bands`.
  const int period = 4 * bands;
  std::vector<double> cosines(period);
  for (int i = 0; i < period; ++i) {
    cosines[i] = std::cos(2 * std::numbers::pi * i / period);
  }
  std::vector<double> matrix;
  matrix.reserve(static_cast<std::size_t>(rows) * bands);
  for (int row = 0; row < rows; ++row) {
    const double gain = row_gain(cepstrum, row, bands);
    for (int band = 0; band < bands; ++band) {
      matrix.push_back(gain * cosines[row * (2 * band + 1) % period]);
    }
  }
  return matrix;
}

}  // namespace hopsize::detail
