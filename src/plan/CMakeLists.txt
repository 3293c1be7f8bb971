target_sources(hopsize_core PRIVATE factorization.cpp)
