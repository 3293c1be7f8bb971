hopsize_test(cpu_tests scheduling_test.cpp thread_pool_test.cpp)
