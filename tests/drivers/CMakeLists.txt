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
  find_program(HOPSIZE_OCLGRIND oclgrind)
  if(HOPSIZE_OCLGRIND)
    add_test(NAME drivers_oclgrind COMMAND ${HOPSIZE_OCLGRIND} --data-races --check-api
      $<TARGET_FILE:drivers_test> --gtest_filter=*/opencl-*Half*:*Longer*:*QueuedWork*:*Failures*:*Threads*)
    set_tests_properties(drivers_oclgrind PROPERTIES
      FAIL_REGULAR_EXPRESSION "data race;Invalid ;divergence;Oclgrind - OpenCL runtime error")
  endif()
endif()

if(HOPSIZE_VULKAN)
  target_sources(drivers_test PRIVATE glsl_test.cpp vulkan_host_test.cpp)
  target_include_directories(drivers_test SYSTEM PRIVATE ${HOPSIZE_VULKAN_INCLUDE_DIR})
  find_file(HOPSIZE_VULKAN_VALIDATION VkLayer_khronos_validation.json
    PATH_SUFFIXES share/vulkan/explicit_layer.d)
  if(HOPSIZE_VULKAN_VALIDATION)
    add_test(NAME drivers_vulkan_validation COMMAND drivers_test --gtest_filter=*/vulkan:Vulkan*)
    set(validation VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
      VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
    set_tests_properties(drivers_vulkan_validation PROPERTIES
      ENVIRONMENT "${validation}" FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)")
  endif()
endif()
