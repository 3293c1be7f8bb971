add_library(hopsize_pictures STATIC
  axis.cpp canvas.cpp colors.cpp columns.cpp figure.cpp heat_map.cpp psd_plot.cpp waveform.cpp)
target_include_directories(hopsize_pictures PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(hopsize_pictures PUBLIC hopsize_io PkgConfig::CAIRO)
