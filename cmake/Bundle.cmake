# Links the static libraries of packaging/build-libraries.sh, so that the results need no others.
list(PREPEND CMAKE_PREFIX_PATH ${HOPSIZE_BUNDLE})
list(PREPEND CMAKE_FIND_ROOT_PATH ${HOPSIZE_BUNDLE})
set(ENV{PKG_CONFIG_LIBDIR} ${HOPSIZE_BUNDLE}/lib/pkgconfig)
set(PKG_CONFIG_ARGN --static)
add_compile_definitions(CAIRO_WIN32_STATIC_BUILD)
add_compile_options(-ffunction-sections -fdata-sections -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)

# MinGW keeps the decoders' stack checks in a library that this brings.
add_link_options(-fstack-protector-strong)
if(APPLE)
  add_link_options(LINKER:-dead_strip)
else()
  # Hidden, so that another package's FFmpeg or libsndfile in the same process never meets ours.
  add_link_options(-static-libstdc++ -static-libgcc LINKER:--gc-sections,--as-needed,--exclude-libs,ALL)
endif()

if(SKBUILD)
  set(licenses ${SKBUILD_METADATA_DIR}/licenses/bundled)
  install(DIRECTORY ${HOPSIZE_BUNDLE}/share/licenses/ DESTINATION ${licenses} COMPONENT python)
  install(FILES ${PROJECT_SOURCE_DIR}/packaging/NOTICE.md DESTINATION ${licenses} COMPONENT python)
endif()
