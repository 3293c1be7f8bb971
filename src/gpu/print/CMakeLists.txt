target_sources(hopsize_core PRIVATE
  cuda.cpp dialect.cpp expression.cpp glsl.cpp names.cpp opencl.cpp print.cpp usage.cpp wgsl.cpp)
