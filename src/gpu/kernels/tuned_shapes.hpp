#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/kernels/tile_shape.hpp"

namespace hopsize::gpu {

/// The shape that a search found fastest for one kind of request, whatever its hop.
struct TunedShape {
  TileUse use = TileUse::spectra;
  int n_fft = 0;
  bool frames_contiguous = false;
  TileShape shape;

  [[nodiscard]] bool has_transform_of(TileUse other_use, int other_n_fft) const {
    return use == other_use && n_fft == other_n_fft;
  }
};

/// "filterbank 400 frames 20x20 32 352 2 3 frames": the use, the size, the contiguous axis, the
/// radices, then frames, threads, frames per thread, resident groups, and what runs along lanes.
std::string to_text(const TunedShape& tuned);
/// Throws std::invalid_argument for text that describes no kernel that can be built.
TunedShape parse_tuned_shape(std::string_view text);

/// Shapes in falling order of preference: the `saved` ones, those shipped for the device, then the
/// rule's. All have the radices of the first, in either layout, so a layout changes no bits.
std::vector<TileShape> tile_shapes(const TileRequest& request, const Limits& limits,
                                   std::span<const TunedShape> saved = {});

}  // namespace hopsize::gpu
