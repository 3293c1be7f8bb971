add_executable(hopsize_cli
  command.cpp main.cpp options.cpp values.cpp
  devices.cpp export.cpp features.cpp presets.cpp tune.cpp)
# Exporting and tuning reach inside the core, so the program has its own copy.
target_link_libraries(hopsize_cli PRIVATE hopsize_export hopsize_io hopsize_tuning CLI11::CLI11)
target_compile_definitions(hopsize_cli PRIVATE HOPSIZE_VERSION="${PROJECT_VERSION}")
# The work is done in the libraries, and CLI11 is slow to optimise.
target_compile_options(hopsize_cli PRIVATE -O0)
set_target_properties(hopsize_cli PROPERTIES OUTPUT_NAME hopsize INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS hopsize_cli)
