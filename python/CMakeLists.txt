find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
file(TO_CMAKE_PATH "${nanobind_ROOT}" nanobind_ROOT)
if(MINGW)
  # Python 3.10's headers define it only for MSVC, and else describe 32-bit integers.
  add_compile_definitions(MS_WIN64=)
endif()
find_package(nanobind CONFIG REQUIRED)

# The build folder holds an importable package: PYTHONPATH=build/python.
set(package ${CMAKE_CURRENT_BINARY_DIR}/hopsize)

nanobind_add_module(hopsize_python STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS
  extension/calls.cpp
  extension/host_memory.cpp
  extension/module.cpp
  extension/operation.cpp
  extension/options.cpp
  extension/plans.cpp
  extension/signals.cpp
  extension/streams.cpp
  extension/xla.cpp)
if(HOPSIZE_AUDIO)
  target_sources(hopsize_python PRIVATE extension/audio.cpp)
  target_link_libraries(hopsize_python PRIVATE hopsize_io)
  target_compile_definitions(hopsize_python PRIVATE HOPSIZE_WITH_AUDIO)
endif()
set_target_properties(hopsize_python PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
target_link_libraries(hopsize_python PRIVATE hopsize_core)

if(NOT CMAKE_CROSSCOMPILING)
  nanobind_add_stub(hopsize_stub MODULE _core OUTPUT ${package}/_core.pyi
    PYTHON_PATH ${package} DEPENDS hopsize_python)
endif()

if(SKBUILD)
  install(FILES ${package}/_core.pyi DESTINATION hopsize COMPONENT python)
  install(TARGETS hopsize_python LIBRARY DESTINATION hopsize COMPONENT python)
  file(GLOB nanobind_license ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/*)
  # That header starts with its licence, of which nanobind's package has no other copy.
  install(FILES ${nanobind_license} ${nanobind_ROOT}/../ext/robin_map/include/tsl/robin_map.h
    DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled/nanobind COMPONENT python)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/hopsize
  hopsize/*.py hopsize/py.typed)
# A link would outlive its source.
file(GLOB_RECURSE earlier ${package}/*.py ${package}/*.pyi)
file(REMOVE ${package}/py.typed ${earlier})
file(MAKE_DIRECTORY ${package}/onnxruntime ${package}/torch)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/hopsize/${source} ${package}/${source}
    SYMBOLIC COPY_ON_ERROR)
endforeach()
