add_subdirectory(../support support)

hopsize_test_program(api_test
  arguments_test.cpp
  arrays_test.cpp
  col2im_test.cpp
  decibels_test.cpp
  estimator_test.cpp
  families_test.cpp
  features_test.cpp
  gradient_test.cpp
  huge_test.cpp
  invariance_test.cpp
  limits_test.cpp
  long_frames_test.cpp
  model_steps_test.cpp
  options_test.cpp
  properties_test.cpp
  resample_test.cpp
  resources_test.cpp
  stack_test.cpp
  stft_test.cpp
  stream_rules_test.cpp
  stream_test.cpp
  support_test.cpp
  synthesis_test.cpp
  tuning_test.cpp
  welch_test.cpp)
target_link_libraries(api_test PRIVATE hopsize_test_support)
if(HOPSIZE_CUDA)
  target_sources(api_test PRIVATE other_cards_test.cpp)
  set_property(SOURCE families_test.cpp PROPERTY COMPILE_DEFINITIONS HOPSIZE_WITH_CUDA)
endif()

# An entry for each back end, so that they run side by side.
add_test(NAME api_cpu COMMAND api_test
  --gtest_filter=-*/cuda:*/opencl:*/vulkan:*/webgpu:*/tight:*/hopper)
foreach(backend cuda opencl webgpu hopper)
  add_test(NAME api_${backend} COMMAND api_test --gtest_filter=*/${backend})
endforeach()
set_tests_properties(api_cpu api_hopper PROPERTIES ENVIRONMENT HOPSIZE_TEST_NVRTC=1)
hopsize_vulkan_test(api_vulkan_subgroup_16 api_test */vulkan 16)
hopsize_vulkan_test(api_vulkan_subgroup_8 api_test */vulkan 8)
# The same tests as with 16, and WebGPU's run with 8 already.
set_tests_properties(api_vulkan_subgroup_8 PROPERTIES LABELS thorough)
hopsize_vulkan_test(api_vulkan_tight_subgroup_4 api_test */tight 4)
hopsize_oclgrind_test(api_oclgrind api_test FamiliesTest.*/hopper:FamiliesTest.*/tight)
