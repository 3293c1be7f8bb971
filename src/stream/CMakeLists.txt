target_sources(hopsize_core PRIVATE
  analysis.cpp
  col2im.cpp
  history.cpp
  normalizer.cpp
  plan_pump.cpp
  pump.cpp
  resample.cpp
  synthesis.cpp
  welch.cpp)
