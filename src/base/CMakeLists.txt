# What every other part uses, and all that is particular to an operating system.
# No other folder includes a system header.
if(WIN32)
  set(system windows)
else()
  set(system posix)
endif()
target_sources(hopsize_core PRIVATE parallel.cpp scratch.cpp thread_arenas.cpp)
if(HOPSIZE_THREADS)
  target_sources(hopsize_core PRIVATE thread_pool.cpp ${system}/threads.cpp)
  target_compile_definitions(hopsize_core PRIVATE HOPSIZE_WITH_THREADS)
endif()

if(with_gpu_engine OR HOPSIZE_AUDIO OR HOPSIZE_PYTHON)
  if(NOT HOPSIZE_THREADS)
    message(FATAL_ERROR "HOPSIZE_THREADS=OFF is for the CPU's library alone, with no other part")
  endif()
  target_sources(hopsize_core PRIVATE process.cpp python_packages.cpp temporary.cpp
    ${system}/file.cpp ${system}/library.cpp ${system}/pages.cpp ${system}/paths.cpp
    ${system}/process.cpp)
endif()
