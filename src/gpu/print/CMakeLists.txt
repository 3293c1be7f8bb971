target_sources(hopsize_core PRIVATE
  cuda.cpp dialect.cpp expression.cpp glsl.cpp names.cpp opencl.cpp print.cpp usage.cpp wgsl.cpp)
# Each dialect has functions of the same names.
set_property(SOURCE glsl.cpp opencl.cpp wgsl.cpp TARGET_DIRECTORY hopsize_core
  PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
