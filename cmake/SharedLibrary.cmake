# libhopsize, and what `find_package(hopsize)` and pkg-config need once it is installed.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(hopsize SHARED $<TARGET_OBJECTS:hopsize_core>)
add_library(hopsize::hopsize ALIAS hopsize)
# The objects come from above; this line brings the libraries that they need.
target_link_libraries(hopsize PRIVATE hopsize_core)
target_compile_features(hopsize PUBLIC cxx_std_20)
target_include_directories(hopsize PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Before 1.0 a minor version may change the ABI.
set_target_properties(hopsize PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT APPLE)
  target_link_options(hopsize PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
  set_property(TARGET hopsize PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
endif()

install(TARGETS hopsize EXPORT hopsize)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hopsize)
install(EXPORT hopsize FILE hopsizeConfig.cmake NAMESPACE hopsize:: DESTINATION ${package_dir})
write_basic_package_version_file(hopsizeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/hopsizeConfigVersion.cmake DESTINATION ${package_dir})

# Its paths start from the file's own folder, so that an installation can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE pkgconfig_to_include)
configure_file(${CMAKE_CURRENT_LIST_DIR}/hopsize.pc.in hopsize.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hopsize.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
