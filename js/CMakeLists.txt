# The CPU's engine as WebAssembly. scripts/build-wasm.sh configures this with Emscripten.
cmake_minimum_required(VERSION 3.22)
project(hopsize_js LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Strides are narrowed to 32 bits, which hold any distance in this memory.
add_compile_options(-msimd128 -fwasm-exceptions -Wno-c++11-narrowing)
# With 2 GiB, the default limit, no address is negative.
add_link_options(-fwasm-exceptions -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -Wno-version-check)

find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_library(hwy STATIC engine/highway.cpp)
target_include_directories(hwy SYSTEM PUBLIC ${HIGHWAY_INCLUDE_DIR})
set(HOPSIZE_THREADS OFF)
add_subdirectory(.. hopsize EXCLUDE_FROM_ALL)

# The package's code calls the engine by name, so what it names is what is kept.
file(GLOB sources CONFIGURE_DEPENDS src/*.ts)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
set(functions malloc free)
foreach(source IN LISTS sources)
  file(READ ${source} text)
  string(REGEX MATCHALL "\"hopsize_[a-z0-9_]+" named "${text}")
  string(REPLACE "\"" "" named "${named}")
  list(APPEND functions ${named})
endforeach()
list(REMOVE_DUPLICATES functions)
list(JOIN functions ",_" functions)

add_executable(engine engine/extras.cpp)
target_link_libraries(engine PRIVATE hopsize_core)
target_link_options(engine PRIVATE --no-entry -sEXPORT_ES6 -sMODULARIZE -sFILESYSTEM=0
  -sENVIRONMENT=web,worker,node -sINCOMING_MODULE_JS_API=wasmBinary -sDYNAMIC_EXECUTION=0
  -sEXPORTED_FUNCTIONS=_${functions} -sEXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString)

add_executable(print_option_types engine/print_option_types.cpp)
target_link_libraries(print_option_types PRIVATE hopsize_core)
target_link_options(print_option_types PRIVATE -O1)

add_subdirectory(../tests/js tests EXCLUDE_FROM_ALL)
