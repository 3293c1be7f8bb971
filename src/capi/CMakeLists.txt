target_sources(hopsize_core PRIVATE
  boundary.cpp
  devices.cpp
  options.cpp
  plans.cpp
  streams.cpp)
set_property(SOURCE boundary.cpp TARGET_DIRECTORY hopsize_core
  PROPERTY COMPILE_DEFINITIONS HOPSIZE_VERSION="${PROJECT_VERSION}")
