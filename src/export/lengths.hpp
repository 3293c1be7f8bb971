#pragma once

#include <cstdint>
#include <optional>

#include "export/program.hpp"
#include "gpu/launch/piece.hpp"

namespace hopsize::exporting {

/// Of one clip in a table that `add_lengths` makes.
inline constexpr int kClipWords = 4;

/// Adds the input `lengths`, and the step that makes each pass's table of clips from it. The
/// library makes those tables on the host, in gpu/run/pieces.cpp.
void add_lengths(Program& program, gpu::Piece& piece, const Formula& samples,
                 std::optional<std::int64_t> pad_to);

}  // namespace hopsize::exporting
