#pragma once

#include <cairo.h>

namespace hopsize::io {

/// DejaVu Sans, from the program's own bytes, so that pictures need no installed font.
cairo_font_face_t* built_in_font();

}  // namespace hopsize::io
