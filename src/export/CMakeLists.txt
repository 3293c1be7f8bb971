# Stand-alone kernels for other engines. The core never includes this library, so it needs no JSON.
add_library(hopsize_export STATIC
  files.cpp lengths.cpp metal.cpp operations.cpp program.cpp specialize.cpp target.cpp)
target_link_libraries(hopsize_export
  PUBLIC hopsize_core
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/LICENSE)
file(READ ${PROJECT_SOURCE_DIR}/LICENSE license)
file(CONFIGURE OUTPUT license.inc CONTENT "R\"(${license})\"\n")
target_include_directories(hopsize_export PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# An export takes milliseconds either way, and JSON is slow to optimise.
hopsize_gnu_options(hopsize_export -O0)

if(HOPSIZE_VULKAN)
  target_compile_definitions(hopsize_export PRIVATE HOPSIZE_WITH_VULKAN)
endif()
if(HOPSIZE_METAL_EXPORT)
  target_compile_definitions(hopsize_export PRIVATE HOPSIZE_WITH_METAL)
  target_link_libraries(hopsize_export PRIVATE spirv-cross-msl)
endif()
target_precompile_headers(hopsize_export PRIVATE ${standard_headers})
