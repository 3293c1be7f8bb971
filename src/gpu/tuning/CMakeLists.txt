# The search, which only the command line needs. The core reads what it has saved.
add_library(hopsize_tuning STATIC search.cpp timer.cpp workload.cpp)
target_link_libraries(hopsize_tuning PUBLIC hopsize_core)
hopsize_gnu_options(hopsize_tuning -O1)
