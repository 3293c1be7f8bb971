#pragma once

// Axes over the numbers of rows, with the names of notes.

#include "io/pictures/axis.hpp"

namespace hopsize::io {

/// Pitch classes from C, or else from A.
Axis class_axis(int classes, bool base_c);

/// Constant-Q bins from `fmin`, in hertz.
Axis note_axis(double fmin, int bins, int bins_per_octave);

}  // namespace hopsize::io
