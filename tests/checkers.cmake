# Runs of a test program under a checker. Oclgrind's is reported as not run where it is missing.

find_program(HOPSIZE_OCLGRIND oclgrind)
function(hopsize_oclgrind_test name program filter)
  if(HOPSIZE_OPENCL AND HOPSIZE_OCLGRIND)
    # It cannot interpret some of what its own optimiser makes.
    add_test(NAME ${name} COMMAND ${HOPSIZE_OCLGRIND} --data-races --check-api
      --build-options -cl-opt-disable --local-mem-size 65536
      $<TARGET_FILE:${program}> --gtest_filter=${filter})
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "HOPSIZE_TEST_GPU=opencl;HOPSIZE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/oclgrind"
      FAIL_REGULAR_EXPRESSION "data race;Invalid ;divergence;Oclgrind - OpenCL runtime error")
  else()
    add_test(NAME ${name} COMMAND ${program})
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

# With the validation layers. The subgroup size applies to lavapipe, whose cache does not know it.
find_file(HOPSIZE_VULKAN_VALIDATION VkLayer_khronos_validation.json
  PATH_SUFFIXES share/vulkan/explicit_layer.d)
function(hopsize_vulkan_test name program filter subgroup)
  math(EXPR bits "32 * ${subgroup}")
  set(environment HOPSIZE_TEST_GPU=vulkan LP_NATIVE_VECTOR_WIDTH=${bits}
    MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/mesa-${subgroup})
  if(HOPSIZE_VULKAN_VALIDATION)
    list(APPEND environment VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
      VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT)
  endif()
  add_test(NAME ${name} COMMAND ${program} --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)")
endfunction()
