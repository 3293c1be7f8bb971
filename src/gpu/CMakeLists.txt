add_subdirectory(print)
add_subdirectory(drivers)
