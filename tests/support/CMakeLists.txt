add_library(hopsize_test_support STATIC
  array.cpp
  backends.cpp
  compare.cpp
  elements.cpp
  heap_meter.cpp
  metered_driver.cpp
  reference_analysis.cpp
  reference_dft.cpp
  reference_levels.cpp
  reference_presets.cpp
  reference_steps.cpp
  reference_synthesis.cpp
  refusal.cpp
  signals.cpp
  staged.cpp)
target_include_directories(hopsize_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(hopsize_test_support PUBLIC hopsize_core GTest::gtest)
hopsize_gnu_options(hopsize_test_support -O2 -fno-sanitize=all -ffp-contract=off)
set_property(SOURCE signals.cpp PROPERTY COMPILE_DEFINITIONS
  HOPSIZE_USUAL_TEST_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
if(HOPSIZE_SANITIZE)
  target_compile_definitions(hopsize_test_support PUBLIC HOPSIZE_SANITIZED)
endif()
if(WIN32)
  target_sources(hopsize_test_support PRIVATE property_without_shrinking.cpp)
else()
  find_package(rapidcheck REQUIRED)
  target_sources(hopsize_test_support PRIVATE property.cpp)
  target_link_libraries(hopsize_test_support PRIVATE rapidcheck)
endif()
