# Drivers load at run time, so a back end needs at most headers to build.
include(CMakeDependentOption)

target_sources(hopsize_core PRIVATE
  backends.cpp disk_cache.cpp host_devices.cpp process_guard.cpp scratch_pool.cpp)

# A target of its own, so that finding a back end's headers does not change the core's flags.
function(hopsize_backend name)
  add_library(hopsize_${name} OBJECT ${ARGN})
  target_include_directories(hopsize_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(hopsize_${name} PRIVATE hopsize_base)
  target_link_libraries(hopsize_core PRIVATE hopsize_${name})
  set_property(SOURCE backends.cpp TARGET_DIRECTORY hopsize_core
    APPEND PROPERTY COMPILE_DEFINITIONS HOPSIZE_WITH_${name})
  message(STATUS "hopsize: building the ${name} back end")
endfunction()

option(HOPSIZE_CUDA "Build the CUDA back end" ON)
if(HOPSIZE_CUDA)
  hopsize_backend(CUDA cuda/api.cpp cuda/context.cpp cuda/driver.cpp cuda/nvrtc.cpp cuda/queue.cpp
    cuda/transfers.cpp cuda/zero_supply.cpp)
endif()

find_path(HOPSIZE_OPENCL_INCLUDE_DIR CL/cl.h)
cmake_dependent_option(HOPSIZE_OPENCL "Build the OpenCL back end" ON HOPSIZE_OPENCL_INCLUDE_DIR OFF)
if(HOPSIZE_OPENCL)
  hopsize_backend(OPENCL opencl/api.cpp opencl/driver.cpp opencl/queue.cpp)
  target_include_directories(hopsize_OPENCL SYSTEM PRIVATE ${HOPSIZE_OPENCL_INCLUDE_DIR})
endif()

find_path(HOPSIZE_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include)
# Debian's glslang package stops CMake with an error unless the tools are installed too.
find_program(HOPSIZE_GLSLANG_TOOL NAMES glslang glslangValidator HINTS $ENV{VULKAN_SDK}/bin)
if(HOPSIZE_VULKAN_INCLUDE_DIR AND HOPSIZE_GLSLANG_TOOL)
  find_package(glslang CONFIG QUIET)
endif()
cmake_dependent_option(HOPSIZE_VULKAN "Build the Vulkan back end" ON "TARGET glslang::SPIRV" OFF)
if(HOPSIZE_VULKAN)
  hopsize_backend(VULKAN vulkan/api.cpp vulkan/context.cpp vulkan/driver.cpp
    vulkan/glsl_compiler.cpp vulkan/hardware.cpp vulkan/memory.cpp vulkan/pipeline.cpp
    vulkan/queue.cpp)
  target_include_directories(hopsize_VULKAN SYSTEM PRIVATE ${HOPSIZE_VULKAN_INCLUDE_DIR})
  target_link_libraries(hopsize_VULKAN PRIVATE glslang::SPIRV glslang::glslang)
endif()

# PyPI's wgpu keeps the headers beside the library.
get_filename_component(wgpu_folder "$ENV{HOPSIZE_WGPU_LIBRARY}" DIRECTORY)
find_path(HOPSIZE_WGPU_INCLUDE_DIR wgpu.h
  HINTS ${wgpu_folder} ${CMAKE_PREFIX_PATH} PATH_SUFFIXES webgpu wgpu/resources)
if(EXISTS ${HOPSIZE_WGPU_INCLUDE_DIR}/wgpu.h)
  # The header states no version; older ones, with other structures, lack this one.
  file(STRINGS ${HOPSIZE_WGPU_INCLUDE_DIR}/wgpu.h wgpu_is_recent REGEX ShaderModuleTrusted)
endif()
cmake_dependent_option(HOPSIZE_WEBGPU "Build the WebGPU back end" ON wgpu_is_recent OFF)
if(HOPSIZE_WEBGPU)
  hopsize_backend(WEBGPU webgpu/api.cpp webgpu/driver.cpp webgpu/queue.cpp)
  target_include_directories(hopsize_WEBGPU SYSTEM PRIVATE ${HOPSIZE_WGPU_INCLUDE_DIR})
endif()
