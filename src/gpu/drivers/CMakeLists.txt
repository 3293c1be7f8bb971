# Drivers load at run time, so a back end needs at most headers to build.
include(CMakeDependentOption)

find_package(Threads REQUIRED)
target_sources(hopsize_core PRIVATE
  backends.cpp disk_cache.cpp library.cpp process_guard.cpp scratch_pool.cpp)
target_link_libraries(hopsize_core PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

function(hopsize_backend name)
  target_sources(hopsize_core PRIVATE ${ARGN})
  set_property(SOURCE backends.cpp TARGET_DIRECTORY hopsize_core
    APPEND PROPERTY COMPILE_DEFINITIONS HOPSIZE_WITH_${name})
  message(STATUS "hopsize: building the ${name} back end")
endfunction()

option(HOPSIZE_CUDA "Build the CUDA back end" ON)
if(HOPSIZE_CUDA)
  hopsize_backend(CUDA cuda/api.cpp cuda/context.cpp cuda/driver.cpp cuda/nvrtc.cpp cuda/queue.cpp)
endif()

find_path(HOPSIZE_OPENCL_INCLUDE_DIR CL/cl.h)
cmake_dependent_option(HOPSIZE_OPENCL "Build the OpenCL back end" ON HOPSIZE_OPENCL_INCLUDE_DIR OFF)
if(HOPSIZE_OPENCL)
  hopsize_backend(OPENCL opencl/api.cpp opencl/driver.cpp opencl/queue.cpp)
  target_include_directories(hopsize_core SYSTEM PRIVATE ${HOPSIZE_OPENCL_INCLUDE_DIR})
endif()
