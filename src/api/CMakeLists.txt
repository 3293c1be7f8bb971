target_sources(hopsize_core PRIVATE
  analysis.cpp
  arrays.cpp
  buffer.cpp
  col2im.cpp
  decibels.cpp
  device.cpp
  estimator.cpp
  gradient.cpp
  griffin_lim.cpp
  real_fft.cpp
  resample.cpp
  synthesis.cpp
  tuning_estimator.cpp
  two_sided.cpp
  welch.cpp)
if(with_gpu_engine)
  target_sources(hopsize_core PRIVATE gpus.cpp)
else()
  target_sources(hopsize_core PRIVATE no_gpus.cpp)
endif()
