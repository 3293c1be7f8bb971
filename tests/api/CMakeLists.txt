find_package(rapidcheck REQUIRED)
add_subdirectory(../support support)

hopsize_test(api_test
  arguments_test.cpp
  arrays_test.cpp
  col2im_test.cpp
  decibels_test.cpp
  features_test.cpp
  huge_test.cpp
  invariance_test.cpp
  options_test.cpp
  properties_test.cpp
  resources_test.cpp
  stft_test.cpp
  support_test.cpp
  synthesis_test.cpp
  welch_test.cpp)
target_link_libraries(api_test PRIVATE hopsize_test_support rapidcheck)
