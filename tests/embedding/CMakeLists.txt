# An inference runtime in small. scripts/test-embedding.sh builds it.
cmake_minimum_required(VERSION 3.22)
project(runtime LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

if(FROM STREQUAL subdirectory)
  add_subdirectory(../.. hopsize)
elseif(FROM STREQUAL download)
  include(FetchContent)
  FetchContent_Declare(hopsize SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../..)
  FetchContent_MakeAvailable(hopsize)
else()
  find_package(hopsize 0.1 REQUIRED)
endif()

add_executable(in_c ../../examples/tone_peaks.c)
target_link_libraries(in_c PRIVATE hopsize::c m)
add_executable(in_cpp ../../examples/whisper_features.cpp)
target_link_libraries(in_cpp PRIVATE hopsize::hopsize)

file(CONFIGURE OUTPUT old.cpp CONTENT [[
#include <hopsize.h>
static_assert(__cplusplus == 201703L, "the host keeps its own standard");
int main() { return hopsize_version()[0] == 0; }
]])
add_executable(in_cpp17 ${CMAKE_CURRENT_BINARY_DIR}/old.cpp)
target_link_libraries(in_cpp17 PRIVATE hopsize::c)
