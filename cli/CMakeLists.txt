add_executable(hopsize_cli
  command.cpp main.cpp options.cpp values.cpp
  devices.cpp export.cpp features.cpp presets.cpp)
target_link_libraries(hopsize_cli PRIVATE hopsize::hopsize hopsize_export hopsize_io CLI11::CLI11)
target_compile_definitions(hopsize_cli PRIVATE HOPSIZE_VERSION="${PROJECT_VERSION}")
# The work is done in the libraries, and CLI11 is slow to optimise.
target_compile_options(hopsize_cli PRIVATE -O0)

# One relative search path serves the build folder and the installation. CMake's own path for the
# build folder ends in an empty entry, which would load libraries from the current folder.
file(RELATIVE_PATH library_dir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
set_target_properties(hopsize_cli PROPERTIES
  OUTPUT_NAME hopsize
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH_USE_LINK_PATH ON
  INSTALL_RPATH "${origin}/../lib;${origin}/${library_dir}")
install(TARGETS hopsize_cli)
