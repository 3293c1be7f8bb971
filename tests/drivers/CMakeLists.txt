hopsize_test(drivers_test
  disk_cache_test.cpp harness.cpp kernels.cpp operations_test.cpp print_test.cpp queue_test.cpp)
# The host's results are the reference for uncontracted arithmetic.
target_compile_options(drivers_test PRIVATE -ffp-contract=off)

# A library that plays a driver, or a file that pip installs.
function(hopsize_stand_in name source)
  add_library(${name} SHARED stand_ins/${source})
  target_compile_definitions(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand_ins)
  add_dependencies(stand_in_test ${name})
  string(TOUPPER ${name} macro)
  target_compile_definitions(stand_in_test PRIVATE ${macro}="$<TARGET_FILE:${name}>")
endfunction()

# A program of its own, since a process loads each driver once.
if(HOPSIZE_CUDA OR HOPSIZE_WEBGPU)
  hopsize_test(stand_in_test stand_ins/installation.cpp)
endif()

if(HOPSIZE_WEBGPU)
  target_sources(stand_in_test PRIVATE stand_ins/wgpu_test.cpp)
  target_include_directories(stand_in_test SYSTEM PRIVATE ${HOPSIZE_WGPU_INCLUDE_DIR})
  hopsize_stand_in(old_wgpu wgpu.cpp MAJOR=27)
  hopsize_stand_in(new_wgpu wgpu.cpp MAJOR=29)
endif()

if(HOPSIZE_CUDA)
  target_sources(stand_in_test PRIVATE stand_ins/cards_test.cpp)
  hopsize_stand_in(old_nvrtc nvrtc.cpp ARCHITECTURES=970)
  hopsize_stand_in(new_nvrtc nvrtc.cpp ARCHITECTURES=970,980)
  hopsize_stand_in(two_cards cuda.cpp)
  set_target_properties(two_cards PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

  target_sources(drivers_test PRIVATE cuda_test.cpp)
  find_path(HOPSIZE_CUDA_INCLUDE_DIR cuda.h HINTS $ENV{CUDA_HOME}/include /usr/local/cuda/include)
  if(HOPSIZE_CUDA_INCLUDE_DIR)
    target_include_directories(drivers_test SYSTEM PRIVATE ${HOPSIZE_CUDA_INCLUDE_DIR})
  endif()
endif()

if(HOPSIZE_OPENCL)
  target_sources(drivers_test PRIVATE opencl_host_test.cpp)
  target_include_directories(drivers_test SYSTEM PRIVATE ${HOPSIZE_OPENCL_INCLUDE_DIR})
  # Oclgrind claims to be a GPU, so this also covers OpenCL's use of the disk cache.
  hopsize_oclgrind_test(drivers_oclgrind drivers_test
    "*/opencl-*Half*:*Longer*:*QueuedWork*:*Failures*:*Threads*")
endif()

if(HOPSIZE_VULKAN)
  target_sources(drivers_test PRIVATE glsl_test.cpp vulkan_host_test.cpp)
  target_include_directories(drivers_test SYSTEM PRIVATE ${HOPSIZE_VULKAN_INCLUDE_DIR})
  hopsize_vulkan_test(drivers_vulkan drivers_test "*/vulkan:Vulkan*" 8)
endif()
