find_package(GTest REQUIRED)
include(checkers.cmake)

function(hopsize_test_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE hopsize_core GTest::gmock_main)
  # Test bodies take longer to optimise than to run.
  target_compile_options(${name} PRIVATE -O1)
endfunction()

function(hopsize_test name)
  hopsize_test_program(${name} ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_subdirectory(api)
add_subdirectory(capi)
add_subdirectory(cpu)
add_subdirectory(drivers)
add_subdirectory(install)
if(HOPSIZE_CLI)
  add_subdirectory(cli)
endif()
