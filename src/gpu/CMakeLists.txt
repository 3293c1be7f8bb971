target_sources(hopsize_core PRIVATE ir/builder.cpp ir/prune.cpp)

add_subdirectory(print)
add_subdirectory(drivers)
