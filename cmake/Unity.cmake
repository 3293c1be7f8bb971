# Compiles the files of each folder as one, since most of a file's time goes on its headers. A file
# with flags of its own stays alone.
option(HOPSIZE_UNITY "Compile each folder's files as one" ON)

set(targets hopsize_core hopsize_export
  hopsize_CUDA hopsize_OPENCL hopsize_VULKAN hopsize_io hopsize_pictures
  hopsize_tuning hopsize_cli hopsize_python hopsize_onnxruntime
  hopsize_test_support api_test capi_test cpu_tests drivers_test stand_in_test)

foreach(target IN LISTS targets)
  if(NOT HOPSIZE_UNITY OR NOT TARGET ${target})
    continue()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes the included files for headers.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  get_target_property(root ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${root})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
  endforeach()
endforeach()
