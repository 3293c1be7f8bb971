# The library, and what `find_package(hopsize)` and pkg-config need.
include(CMakePackageConfigHelpers)

install(TARGETS hopsize hopsize_c EXPORT hopsize)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)

set(needed_packages "")
set(static_flags "")
if(NOT HOPSIZE_SHARED)
  set(needed_packages hwy)
  set(static_flags -lhwy)
  if(HOPSIZE_THREADS)
    list(APPEND needed_packages Threads)
    list(APPEND static_flags ${CMAKE_THREAD_LIBS_INIT})
  endif()
  if(HOPSIZE_VULKAN)
    list(APPEND needed_packages glslang)
    list(APPEND static_flags -lSPIRV -lglslang -lMachineIndependent -lGenericCodeGen -lOSDependent
      -lOGLCompiler)
  endif()
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
  list(APPEND runtime ${CMAKE_DL_LIBS})
  list(TRANSFORM runtime PREPEND -l)
  string(JOIN " " static_flags ${static_flags} ${runtime})
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hopsize)
install(EXPORT hopsize FILE hopsizeTargets.cmake NAMESPACE hopsize:: DESTINATION ${package_dir})
configure_file(${CMAKE_CURRENT_LIST_DIR}/hopsizeConfig.cmake.in hopsizeConfig.cmake @ONLY)
write_basic_package_version_file(hopsizeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/hopsizeConfig.cmake
  ${PROJECT_BINARY_DIR}/hopsizeConfigVersion.cmake DESTINATION ${package_dir})

# Its paths start from the file's own folder, so that an installation can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE pkgconfig_to_include)
configure_file(${CMAKE_CURRENT_LIST_DIR}/hopsize.pc.in hopsize.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hopsize.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
