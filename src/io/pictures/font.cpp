#include "io/pictures/font.hpp"

#include <cairo-ft.h>

#include <stdexcept>

// The build makes these from the font's file.
extern "C" const unsigned char hopsize_font[];
extern "C" const long hopsize_font_bytes;

namespace hopsize::io {

cairo_font_face_t* built_in_font() {
  static cairo_font_face_t* const kFont = [] {
    FT_Library library = nullptr;
    FT_Face face = nullptr;
    if (FT_Init_FreeType(&library) != 0 ||
        FT_New_Memory_Face(library, hopsize_font, hopsize_font_bytes, 0, &face) != 0) {
      throw std::runtime_error("cannot draw: FreeType does not read the built-in font");
    }
    return cairo_ft_font_face_create_for_ft_face(face, 0);
  }();
  return kFont;
}

}  // namespace hopsize::io
