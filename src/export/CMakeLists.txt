# Stand-alone kernels for other engines. The core never includes this library, so it needs no JSON.
add_library(hopsize_export STATIC
  files.cpp metal.cpp operations.cpp program.cpp specialize.cpp target.cpp)
target_link_libraries(hopsize_export
  PUBLIC hopsize_core
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(hopsize_export PRIVATE HOPSIZE_VERSION="${PROJECT_VERSION}")
# An export takes milliseconds either way, and JSON is slow to optimise.
target_compile_options(hopsize_export PRIVATE -O0)

if(HOPSIZE_VULKAN)
  target_compile_definitions(hopsize_export PRIVATE HOPSIZE_WITH_VULKAN)
  foreach(part core glsl msl)
    find_package(spirv_cross_${part} CONFIG QUIET)
  endforeach()
endif()
if(TARGET spirv-cross-msl)
  target_compile_definitions(hopsize_export PRIVATE HOPSIZE_WITH_METAL)
  target_link_libraries(hopsize_export PRIVATE spirv-cross-msl)
else()
  message(STATUS "hopsize: no export of Metal source, which needs glslang and SPIRV-Cross")
endif()
target_precompile_headers(hopsize_export PRIVATE ${standard_headers})
