# The core is one static archive, which the tests and the Python extension link directly.
add_library(hopsize_core STATIC)
target_include_directories(hopsize_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hopsize_core PUBLIC hopsize_base)
target_precompile_headers(hopsize_core PRIVATE ${standard_headers})

# Makes "ENGINE/stage_list.hpp", which includes every header in ENGINE/stages.
target_include_directories(hopsize_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
function(hopsize_stage_list engine)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src stages/*.hpp)
  list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" text ${headers})
  file(CONFIGURE OUTPUT stage_list.hpp CONTENT "${text}")
endfunction()

add_subdirectory(plan)
add_subdirectory(api)
add_subdirectory(stream)
add_subdirectory(cpu)
add_subdirectory(gpu)
add_subdirectory(capi)
