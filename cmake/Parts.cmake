# The optional parts and their dependencies. Each option is ON, OFF or AUTO, which builds the part if
# all that it needs is found. Nothing is searched for a part that is off.
if(SKBUILD)
  # pip hides a build's messages, so a part that is left out would go unnoticed.
  set(usual ON)
elseif(PROJECT_IS_TOP_LEVEL)
  set(usual AUTO)
else()
  set(usual OFF)
endif()
if(SKBUILD AND NOT HOPSIZE_BUNDLE)
  # Few systems have its headers, and hopsize.onnxruntime says so if it was left out.
  set(HOPSIZE_ONNXRUNTIME AUTO CACHE STRING "Build this part: ON, OFF or AUTO")
endif()
foreach(part AUDIO CLI METAL_EXPORT ONNXRUNTIME CUDA OPENCL VULKAN WEBGPU)
  if(NOT DEFINED HOPSIZE_${part})
    set(HOPSIZE_${part} ${usual} CACHE STRING "Build this part: ON, OFF or AUTO")
  endif()
endforeach()

# Settles HOPSIZE_<part> by the variables that follow `packages`, which must all be true.
function(hopsize_settle part packages)
  set(missing "")
  foreach(variable IN LISTS ARGN)
    if(NOT ${variable})
      list(APPEND missing ${variable})
    endif()
  endforeach()
  list(JOIN missing ", " missing)
  if(NOT missing)
    return()
  elseif(HOPSIZE_${part} STREQUAL AUTO)
    message(STATUS "hopsize: leaving out HOPSIZE_${part}, for lack of ${missing}")
    set(HOPSIZE_${part} OFF PARENT_SCOPE)
  else()
    set(off "-DHOPSIZE_${part}=OFF")
    if(SKBUILD)
      set(off "pip install -C cmake.define.HOPSIZE_${part}=OFF")
    endif()
    message(SEND_ERROR "HOPSIZE_${part} lacks ${missing}. Install ${packages}. "
      "To do without this part: ${off}")
    set(incomplete ON PARENT_SCOPE)
  endif()
endfunction()

if(HOPSIZE_OPENCL)
  find_path(HOPSIZE_OPENCL_INCLUDE_DIR CL/cl.h)
  hopsize_settle(OPENCL "Debian's opencl-c-headers, or its like" HOPSIZE_OPENCL_INCLUDE_DIR)
endif()

if(HOPSIZE_VULKAN)
  find_path(HOPSIZE_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include)
  # Debian's glslang package stops CMake with an error unless the tools are installed too.
  find_program(HOPSIZE_GLSLANG_TOOL NAMES glslang glslangValidator HINTS $ENV{VULKAN_SDK}/bin)
  if(HOPSIZE_GLSLANG_TOOL OR HOPSIZE_BUNDLE)
    find_package(glslang CONFIG QUIET)
  endif()
  hopsize_settle(VULKAN
    "Debian's libvulkan-dev glslang-dev glslang-tools spirv-tools, or the Vulkan SDK"
    HOPSIZE_VULKAN_INCLUDE_DIR glslang_FOUND)
endif()

if(HOPSIZE_WEBGPU)
  # PyPI's wgpu keeps the headers beside the library.
  get_filename_component(wgpu_folder "$ENV{HOPSIZE_WGPU_LIBRARY}" DIRECTORY)
  find_path(HOPSIZE_WGPU_INCLUDE_DIR wgpu.h
    HINTS ${wgpu_folder} ${CMAKE_PREFIX_PATH} PATH_SUFFIXES webgpu wgpu/resources)
  if(EXISTS ${HOPSIZE_WGPU_INCLUDE_DIR}/wgpu.h)
    # The header states no version; older ones, with other structures, lack this one.
    file(STRINGS ${HOPSIZE_WGPU_INCLUDE_DIR}/wgpu.h WGPU_29_HEADERS REGEX ShaderModuleTrusted)
  endif()
  hopsize_settle(WEBGPU "PyPI's wgpu 0.33, as docs/devices.md says" WGPU_29_HEADERS)
endif()

if(HOPSIZE_CLI AND NOT HOPSIZE_AUDIO)
  set(HOPSIZE_AUDIO ${HOPSIZE_CLI})
endif()
if(HOPSIZE_AUDIO)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(FFMPEG QUIET libavformat>=58.76 libavcodec libavutil)
    pkg_check_modules(SNDFILE QUIET sndfile>=1.0.31 ogg vorbis opus)
  endif()
  find_package(fmt 8 QUIET)
  hopsize_settle(AUDIO "Debian's pkg-config libavformat-dev libavcodec-dev libsndfile1-dev \
libogg-dev libvorbis-dev libopus-dev libfmt-dev, or their like" FFMPEG_FOUND SNDFILE_FOUND fmt_FOUND)
endif()

if(HOPSIZE_CLI)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(CAIRO QUIET cairo-ft cairo-svg libpng)
  endif()
  find_package(CLI11 2 QUIET)
  find_package(nlohmann_json 3.9 QUIET)
  find_path(HOPSIZE_XXHASH_INCLUDE_DIR xxhash.h)
  find_file(HOPSIZE_FONT DejaVuSans.ttf PATHS $ENV{HOME}/Library/Fonts PATH_SUFFIXES fonts
    share/fonts/truetype/dejavu share/fonts/dejavu share/fonts/dejavu-sans-fonts share/fonts/TTF)
  hopsize_settle(CLI "Debian's libcairo2-dev libpng-dev libcli11-dev nlohmann-json3-dev \
libxxhash-dev fonts-dejavu-core, or their like"
    HOPSIZE_AUDIO CAIRO_FOUND CLI11_FOUND nlohmann_json_FOUND HOPSIZE_XXHASH_INCLUDE_DIR HOPSIZE_FONT)
endif()

if(HOPSIZE_METAL_EXPORT AND HOPSIZE_CLI)
  foreach(part core glsl msl)
    find_package(spirv_cross_${part} CONFIG QUIET)
  endforeach()
  hopsize_settle(METAL_EXPORT "Debian's libspirv-cross-c-shared-dev, or its like"
    HOPSIZE_VULKAN spirv_cross_msl_FOUND)
endif()

if(HOPSIZE_ONNXRUNTIME)
  find_path(HOPSIZE_ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h HINTS ENV ONNXRUNTIME_ROOT
    PATH_SUFFIXES include/onnxruntime/core/session onnxruntime/core/session onnxruntime include)
  find_package(nlohmann_json 3.9 QUIET)
  hopsize_settle(ONNXRUNTIME "Debian's nlohmann-json3-dev, and the headers of ONNX Runtime 1.17 or \
newer: libonnxruntime-dev, or conda-forge's onnxruntime-cpp with ONNXRUNTIME_ROOT set to its prefix"
    HOPSIZE_ONNXRUNTIME_INCLUDE_DIR nlohmann_json_FOUND)
endif()

# CMake would take a framework's name for a library's.
foreach(flags FFMPEG_LDFLAGS SNDFILE_LDFLAGS CAIRO_LDFLAGS)
  string(REPLACE "-framework;" "-framework " ${flags} "${${flags}}")
endforeach()

if(incomplete)
  message(FATAL_ERROR "hopsize cannot be built whole; docs/building.md lists its dependencies")
endif()

# Export and the tests use the kernel builder, even with no driver.
if(HOPSIZE_CUDA OR HOPSIZE_OPENCL OR HOPSIZE_VULKAN OR HOPSIZE_WEBGPU OR HOPSIZE_CLI OR HOPSIZE_TESTS)
  set(with_gpu_engine ON)
else()
  set(with_gpu_engine OFF)
endif()
