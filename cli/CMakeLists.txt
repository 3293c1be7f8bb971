add_executable(hopsize_cli
  analysis/analyzer.cpp analysis/batcher.cpp analysis/outputs.cpp
  files/claim.cpp files/fingerprint.cpp files/jobs.cpp files/progress.cpp files/record.cpp
  files/search.cpp files/tasks.cpp
  coherence.cpp estimation.cpp
  command.cpp main.cpp options.cpp picture_options.cpp signal.cpp values.cpp
  analyses.cpp export.cpp invert.cpp listings.cpp resample.cpp tune.cpp welch.cpp)
target_sources(hopsize_cli PRIVATE music.cpp)
target_include_directories(hopsize_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(hopsize_cli SYSTEM PRIVATE ${HOPSIZE_XXHASH_INCLUDE_DIR})
# Exporting and tuning reach inside the core, so the program has its own copy.
target_link_libraries(hopsize_cli
  PRIVATE hopsize_export hopsize_pictures hopsize_tuning CLI11::CLI11)
set_target_properties(hopsize_cli PROPERTIES OUTPUT_NAME hopsize INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT MSVC)
  # The work is done in the libraries, and CLI11 is slow to optimise.
  target_compile_options(hopsize_cli PRIVATE -O1)
  set_source_files_properties(command.cpp export.cpp PROPERTIES COMPILE_OPTIONS -O0)
  set_source_files_properties(files/fingerprint.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(hopsize_cli PRIVATE huge_pages.cpp)
  # GCC inlines its operators into files compiled with it, and then warns of a mismatch.
  set_source_files_properties(huge_pages.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(SKBUILD)
  install(TARGETS hopsize_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
elseif(HOPSIZE_INSTALL)
  install(TARGETS hopsize_cli)
endif()
