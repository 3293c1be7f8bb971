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

if(HOPSIZE_OPENCL)
  target_sources(drivers_test PRIVATE opencl_host_test.cpp)
  target_include_directories(drivers_test SYSTEM PRIVATE ${HOPSIZE_OPENCL_INCLUDE_DIR})
  # Oclgrind claims to be a GPU, so this also covers OpenCL's use of the disk cache.
  hopsize_oclgrind_test(drivers_oclgrind drivers_test
    "*/opencl-*Half*:*Longer*:*QueuedWork*:*Failures*:*Threads*")
endif()

if(HOPSIZE_VULKAN)
  target_sources(drivers_test PRIVATE glsl_test.cpp vulkan_host_test.cpp)
  target_include_directories(drivers_test SYSTEM PRIVATE ${HOPSIZE_VULKAN_INCLUDE_DIR})
  hopsize_vulkan_test(drivers_vulkan drivers_test "*/vulkan:Vulkan*" 8)
endif()
