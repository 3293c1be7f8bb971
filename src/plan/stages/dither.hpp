#pragma once

#include <cstdint>

#include "plan/facts.hpp"

namespace hopsize::stage {

/// Adds `step` times (byte_sum - kMiddle) to each sample. A job can bring another seed.
struct Dither {
  static constexpr int kMiddle = 12 * 255 / 2;
  static constexpr double kDeviation = 255.998;

  double step = 0;
  int seed = 0;

  /// Of twelve hashed bytes: nearly normal, and the same on every device. A Word has 32 bits.
  template <class Word>
  static Word byte_sum(Word position, Word seed) {
    const Word start = mixed(position);
    Word halves = 0U;
    for (const std::uint32_t salt : {0x9e3779b9U, 0x3c6ef372U, 0xdaa66d2bU}) {
      const Word bytes = mixed(start + mixed(seed + salt));
      halves = halves + (bytes & 0x00ff00ffU) + ((bytes >> 8U) & 0x00ff00ffU);
    }
    return (halves & 0xffffU) + (halves >> 16U);
  }

  [[nodiscard]] static Facts facts(const Values& input) {
    return {.values = input, .is_alone = true};
  }

  static void add_adjoint(auto& /*adjoint*/, const Values& /*input*/) {}

 private:
  template <class Word>
  static Word mixed(Word word) {
    word = (word ^ (word >> 16U)) * 0x85ebca6bU;
    word = (word ^ (word >> 13U)) * 0xc2b2ae35U;
    return word ^ (word >> 16U);
  }
};

}  // namespace hopsize::stage
