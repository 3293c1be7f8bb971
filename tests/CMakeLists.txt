find_package(GTest REQUIRED)

# One test program, and one CTest entry, for each part of the library.
function(hopsize_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE hopsize_core GTest::gmock_main)
  # Test bodies take longer to optimise than to run.
  target_compile_options(${name} PRIVATE -O1)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_subdirectory(api)
add_subdirectory(capi)
add_subdirectory(cpu)
add_subdirectory(drivers)
add_subdirectory(gpu)
add_subdirectory(install)
if(HOPSIZE_CLI)
  add_subdirectory(cli)
endif()
