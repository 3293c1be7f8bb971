# What every other part uses, and all that is particular to an operating system.
# No other folder includes a system header.
add_library(hopsize_base STATIC
  file.cpp library.cpp pages.cpp process.cpp python_packages.cpp scratch.cpp temporary.cpp
  thread_pool.cpp)
target_include_directories(hopsize_base PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(hopsize_base PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
