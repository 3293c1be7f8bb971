target_sources(hopsize_core PRIVATE
  analysis.cpp
  arrays.cpp
  buffer.cpp
  col2im.cpp
  decibels.cpp
  device.cpp
  gradient.cpp
  real_fft.cpp
  resample.cpp
  synthesis.cpp
  welch.cpp)
