# The numerical suite, linked with the objects that the package ships.
set(googletest /usr/src/googletest)
if(NOT EXISTS ${googletest})
  return()
endif()
set(gtest_disable_pthreads ON)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
add_subdirectory(${googletest} googletest)
foreach(target gtest gmock_main)
  target_compile_options(${target} PRIVATE -O0 -w)
endforeach()

file(GLOB support CONFIGURE_DEPENDS ../support/*.cpp)
list(FILTER support EXCLUDE REGEX "/property.cpp")
add_library(support OBJECT ${support} no_gpus.cpp)
target_compile_options(support PRIVATE -ffp-contract=off
  PUBLIC -include ${CMAKE_CURRENT_SOURCE_DIR}/bessel.hpp)
target_compile_definitions(support PRIVATE
  HOPSIZE_USUAL_TEST_DATA="${PROJECT_SOURCE_DIR}/../../shared/data")
target_include_directories(support PUBLIC ..)
target_link_libraries(support PUBLIC hopsize_core gmock_main)

# Without the files that are about GPUs, threads and processes, or more than 2 GiB.
file(GLOB tests CONFIGURE_DEPENDS ../api/*_test.cpp)
list(FILTER tests EXCLUDE REGEX "/(families|huge|limits|other_cards|resources|tuning)_test")
add_executable(api_test ${tests})
target_compile_options(api_test PRIVATE -O0)
target_link_libraries(api_test PRIVATE support)
target_link_options(api_test PRIVATE -O1 -sNODERAWFS -sEXIT_RUNTIME)
set_target_properties(api_test support PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
