target_sources(hopsize_core PRIVATE
  boundary.cpp
  devices.cpp
  options.cpp
  plans.cpp
  signals.cpp
  streams.cpp
  tuning.cpp)
