# Flags, for this project's folders alone.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Options for GCC and Clang.
function(hopsize_gnu_options target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE ${ARGN})
  endif()
endfunction()

if(MSVC)
  add_compile_options(/utf-8 /bigobj /Zc:preprocessor /Zc:__cplusplus)
else()
  # Extensions would be errors with MSVC.
  add_compile_options(-Wall -Wextra -Wpedantic)
endif()
if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
endif()
if(MINGW)
  # No runtime DLLs to ship.
  add_link_options(-static)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC spills AVX vectors with aligned moves to a stack that it does not align: its bug 54412.
    add_compile_options(-Wa,-muse-unaligned-vector-move -Wa,-mbig-obj)
  endif()
endif()

set(HOPSIZE_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")
if(HOPSIZE_SANITIZE)
  add_compile_options(-fsanitize=${HOPSIZE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HOPSIZE_SANITIZE})
endif()

# Precompiled, since reading these takes longer than compiling most files does.
set(standard_headers <algorithm> <cmath> <complex> <filesystem> <functional> <map> <memory> <mutex>
  <optional> <ranges> <span> <sstream> <string> <vector>)
