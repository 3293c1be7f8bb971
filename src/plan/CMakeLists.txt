target_sources(hopsize_core PRIVATE
  adjoint_plan.cpp
  analysis_plan.cpp
  band_levels.cpp
  col2im_plan.cpp
  dct.cpp
  factorization.cpp
  filterbanks.cpp
  framing.cpp
  keywords.cpp
  presets.cpp
  recipes.cpp
  synthesis_plan.cpp
  welch_plan.cpp
  windows.cpp)
