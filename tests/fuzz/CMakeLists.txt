# It needs Clang and HOPSIZE_SANITIZE=fuzzer-no-link. Elsewhere only clang-tidy reads it.
add_executable(capi_fuzzer EXCLUDE_FROM_ALL capi_fuzzer.cpp)
target_include_directories(capi_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(capi_fuzzer PRIVATE hopsize_core)
target_link_options(capi_fuzzer PRIVATE -fsanitize=fuzzer)
