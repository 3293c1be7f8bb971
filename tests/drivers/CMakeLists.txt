hopsize_test(drivers_test
  disk_cache_test.cpp harness.cpp kernels.cpp operations_test.cpp print_test.cpp queue_test.cpp)
# The host's results are the reference for uncontracted arithmetic.
target_compile_options(drivers_test PRIVATE -ffp-contract=off)

if(HOPSIZE_CUDA)
  target_sources(drivers_test PRIVATE cuda_test.cpp)
  find_path(HOPSIZE_CUDA_INCLUDE_DIR cuda.h HINTS $ENV{CUDA_HOME}/include /usr/local/cuda/include)
  if(HOPSIZE_CUDA_INCLUDE_DIR)
    target_include_directories(drivers_test SYSTEM PRIVATE ${HOPSIZE_CUDA_INCLUDE_DIR})
  endif()
endif()
if(HOPSIZE_VULKAN)
  target_sources(drivers_test PRIVATE glsl_test.cpp)
endif()
