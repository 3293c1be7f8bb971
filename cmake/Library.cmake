# libhopsize: the core's objects, as a shared or a static library.
get_target_property(parts hopsize_core HOPSIZE_PARTS)
list(TRANSFORM parts REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>")
if(HOPSIZE_SHARED)
  add_library(hopsize SHARED ${parts})
else()
  add_library(hopsize STATIC ${parts})
endif()
add_library(hopsize::hopsize ALIAS hopsize)
target_link_libraries(hopsize PRIVATE $<BUILD_INTERFACE:${highway}> $<INSTALL_INTERFACE:hwy::hwy>
  ${system_libraries})
if(HOPSIZE_VULKAN)
  target_link_libraries(hopsize PRIVATE glslang::SPIRV glslang::glslang)
endif()
# Before 1.0 a minor version may change the ABI.
set_target_properties(hopsize PROPERTIES
  LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(HOPSIZE_INSTALL)
  include(GNUInstallDirs)
endif()
set(headers
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(hopsize INTERFACE ${headers})
target_compile_features(hopsize INTERFACE cxx_std_20)

# The same library for a program that uses only hopsize.h, and keeps its own C++ standard.
add_library(hopsize_c INTERFACE)
add_library(hopsize::c ALIAS hopsize_c)
set_target_properties(hopsize_c PROPERTIES EXPORT_NAME c)
target_include_directories(hopsize_c INTERFACE ${headers})
target_link_libraries(hopsize_c INTERFACE $<LINK_ONLY:hopsize>)

if(HOPSIZE_SHARED AND WIN32)
  set(header ${PROJECT_SOURCE_DIR}/include/hopsize/hopsize.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} text)
  string(REGEX MATCHALL "hopsize_[a-z0-9_]+\\(" functions "${text}")
  list(REMOVE_DUPLICATES functions)
  string(REPLACE "(" "\n" functions ${functions})
  file(CONFIGURE OUTPUT hopsize.def CONTENT "EXPORTS\n${functions}")
  target_sources(hopsize PRIVATE ${PROJECT_BINARY_DIR}/hopsize.def)
elseif(HOPSIZE_SHARED AND NOT APPLE)
  target_link_options(hopsize PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
  set_property(TARGET hopsize PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
endif()

if(HOPSIZE_INSTALL)
  include(${CMAKE_CURRENT_LIST_DIR}/Install.cmake)
endif()
