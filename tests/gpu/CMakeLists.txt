add_executable(shape_search shape_search.cpp)
target_link_libraries(shape_search PRIVATE hopsize_core)
target_compile_options(shape_search PRIVATE -O1)
