set(font ${CMAKE_CURRENT_BINARY_DIR}/font_bytes.c)
if(NOT EXISTS ${font})
  file(READ ${HOPSIZE_FONT} bytes HEX)
  string(REGEX REPLACE ".." "0x\\0,\n" bytes ${bytes})
  file(WRITE ${font} "const unsigned char hopsize_font[] = {${bytes}};\n"
    "const long hopsize_font_bytes = sizeof hopsize_font;\n")
endif()

add_library(hopsize_pictures STATIC axis.cpp canvas.cpp colors.cpp columns.cpp figure.cpp font.cpp
  heat_map.cpp
  notes.cpp psd_plot.cpp waveform.cpp ${font})
target_include_directories(hopsize_pictures SYSTEM PUBLIC ${CAIRO_INCLUDE_DIRS})
target_link_libraries(hopsize_pictures PUBLIC hopsize_io ${CAIRO_LDFLAGS})
