# Drivers load at run time, so a back end needs at most headers to build.
target_sources(hopsize_core PRIVATE
  backends.cpp disk_cache.cpp process_guard.cpp scratch_pool.cpp)

# A target of its own, so that finding a back end's headers does not change the core's flags.
function(hopsize_backend name)
  hopsize_core_part(hopsize_${name} ${ARGN})
  set_property(SOURCE backends.cpp TARGET_DIRECTORY hopsize_core
    APPEND PROPERTY COMPILE_DEFINITIONS HOPSIZE_WITH_${name})
  message(STATUS "hopsize: building the ${name} back end")
endfunction()

if(HOPSIZE_CUDA)
  hopsize_backend(CUDA cuda/api.cpp cuda/context.cpp cuda/driver.cpp cuda/nvrtc.cpp cuda/queue.cpp
    cuda/transfers.cpp cuda/zero_supply.cpp)
endif()

if(HOPSIZE_OPENCL)
  hopsize_backend(OPENCL opencl/api.cpp opencl/driver.cpp opencl/queue.cpp)
  target_include_directories(hopsize_OPENCL SYSTEM PRIVATE ${HOPSIZE_OPENCL_INCLUDE_DIR})
endif()

if(HOPSIZE_VULKAN)
  hopsize_backend(VULKAN vulkan/api.cpp vulkan/context.cpp vulkan/driver.cpp
    vulkan/glsl_compiler.cpp vulkan/hardware.cpp vulkan/memory.cpp vulkan/pipeline.cpp
    vulkan/queue.cpp)
  target_include_directories(hopsize_VULKAN SYSTEM PRIVATE ${HOPSIZE_VULKAN_INCLUDE_DIR})
  foreach(target hopsize_VULKAN hopsize_core)
    target_link_libraries(${target} PRIVATE glslang::SPIRV glslang::glslang)
  endforeach()
endif()

if(HOPSIZE_WEBGPU)
  hopsize_backend(WEBGPU webgpu/api.cpp webgpu/driver.cpp webgpu/queue.cpp)
  target_include_directories(hopsize_WEBGPU SYSTEM PRIVATE ${HOPSIZE_WGPU_INCLUDE_DIR})
endif()
