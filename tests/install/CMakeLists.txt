add_test(NAME install_test
  COMMAND ${CMAKE_COMMAND}
    -DBUILD=${PROJECT_BINARY_DIR} -DEXAMPLES=${PROJECT_SOURCE_DIR}/examples
    -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch -DGENERATOR=${CMAKE_GENERATOR}
    -DCOMPILER=${CMAKE_CXX_COMPILER} -DFLAGS=${CMAKE_CXX_FLAGS} -DNM=${CMAKE_NM}
    -DC_COMPILER=${CMAKE_C_COMPILER}
    -DLIBRARY=${CMAKE_INSTALL_LIBDIR}/$<TARGET_FILE_NAME:hopsize> -DCLI=${HOPSIZE_CLI}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/install_test.cmake)

# Never built here: it gives clang-tidy and editors the examples' compile commands.
file(GLOB examples ${PROJECT_SOURCE_DIR}/examples/*.c ${PROJECT_SOURCE_DIR}/examples/*.cpp)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(examples PRIVATE hopsize::hopsize)
