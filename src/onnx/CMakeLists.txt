# ONNX Runtime loads this, and hands it a table of functions, so it links against nothing of theirs.
add_library(hopsize_onnxruntime SHARED call.cpp library.cpp operators.cpp options.cpp)
add_library(hopsize::onnxruntime ALIAS hopsize_onnxruntime)
target_include_directories(hopsize_onnxruntime SYSTEM PRIVATE ${HOPSIZE_ONNXRUNTIME_INCLUDE_DIR})
target_link_libraries(hopsize_onnxruntime PRIVATE hopsize_core nlohmann_json::nlohmann_json)
set_target_properties(hopsize_onnxruntime PROPERTIES EXPORT_NAME onnxruntime)
# The work is done in the core, and JSON is slow to optimise.
hopsize_gnu_options(hopsize_onnxruntime -O1)

# Its copy of the core must not meet a libhopsize of another version in the same process.
if(WIN32)
  file(CONFIGURE OUTPUT exports.def CONTENT "EXPORTS\nRegisterCustomOps\n")
  target_sources(hopsize_onnxruntime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/exports.def)
elseif(NOT APPLE)
  file(CONFIGURE OUTPUT exports.map CONTENT "{ global: RegisterCustomOps; local: *; };\n")
  target_link_options(hopsize_onnxruntime PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
endif()

if(SKBUILD)
  install(TARGETS hopsize_onnxruntime
    LIBRARY DESTINATION hopsize/onnxruntime COMPONENT python
    RUNTIME DESTINATION hopsize/onnxruntime COMPONENT python)
  return()
endif()
if(HOPSIZE_INSTALL)
  install(TARGETS hopsize_onnxruntime EXPORT hopsize)
endif()
if(HOPSIZE_PYTHON)
  set(package ${PROJECT_BINARY_DIR}/python/hopsize/onnxruntime)
  add_custom_command(TARGET hopsize_onnxruntime POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:hopsize_onnxruntime> ${package})
endif()
