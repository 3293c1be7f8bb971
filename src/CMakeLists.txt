# The core is one static archive, which the tests and the Python extension link directly.
add_library(hopsize_core STATIC EXCLUDE_FROM_ALL)
target_include_directories(hopsize_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hopsize_core PUBLIC ${system_libraries})
target_precompile_headers(hopsize_core PRIVATE ${standard_headers})
if(NOT HOPSIZE_SHARED AND NOT MSVC)
  # So that a program's linker can drop the operations that it never calls.
  target_compile_options(hopsize_core PRIVATE -ffunction-sections -fdata-sections)
endif()

# Files of the core that have flags of their own.
set_property(TARGET hopsize_core PROPERTY HOPSIZE_PARTS hopsize_core)
function(hopsize_core_part name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_sources(hopsize_core PRIVATE $<TARGET_OBJECTS:${name}>)
  set_property(TARGET hopsize_core APPEND PROPERTY HOPSIZE_PARTS ${name})
endfunction()

# Makes "ENGINE/stage_list.hpp", which includes every header in ENGINE/stages.
target_include_directories(hopsize_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
function(hopsize_stage_list engine)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src stages/*.hpp)
  list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" text ${headers})
  file(CONFIGURE OUTPUT stage_list.hpp CONTENT "${text}")
endfunction()

add_subdirectory(base)
add_subdirectory(plan)
add_subdirectory(api)
add_subdirectory(stream)
add_subdirectory(cpu)
if(with_gpu_engine)
  add_subdirectory(gpu)
endif()
add_subdirectory(capi)
