# Installs into a scratch prefix, moves it, and uses it as another project would.
cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(expect_output pattern)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN} printed:\n${output}\nwhich does not match: ${pattern}")
  endif()
endfunction()

set(prefix "${SCRATCH}/moved prefix")
file(REMOVE_RECURSE ${SCRATCH})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${SCRATCH}/prefix)
file(RENAME ${SCRATCH}/prefix ${prefix})

run(${CMAKE_COMMAND} -S ${EXAMPLES} -B ${SCRATCH}/examples -G ${GENERATOR}
  -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=${FLAGS})
run(${CMAKE_COMMAND} --build ${SCRATCH}/examples)
# 1 kHz is 15 on Slaney's scale, where the 80 centres lie 0.559 apart.
expect_output("^80 mels by 100 frames; the tone is in mel 26\n$" ${SCRATCH}/examples/whisper_features)
expect_output("^no such device: " ${SCRATCH}/examples/whisper_features cuda:99)

# 600 samples of silence are two frames at the floor, ln(2^-23).
string(REPEAT "-15.94 " 79 line)
expect_output("^${line}-15.94\n${line}-15.94\n$"
  head -c 1200 /dev/zero COMMAND ${SCRATCH}/examples/live_features)

cmake_path(GET LIBRARY PARENT_PATH libdir)
set(ENV{PKG_CONFIG_PATH} ${prefix}/${libdir}/pkgconfig)
execute_process(COMMAND pkg-config --cflags --libs "hopsize >= 0.1"
  OUTPUT_VARIABLE c_flags COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(c_flags UNIX_COMMAND ${c_flags})
run(${C_COMPILER} -std=c99 -pedantic -Wall -Wextra -Wstrict-prototypes -Werror
  ${EXAMPLES}/tone_peaks.c ${c_flags} -lm -Wl,-rpath,${prefix}/${libdir} -o ${SCRATCH}/tone_peaks)
expect_output("^770 Hz, and 1336 Hz at -6.0 dB\n$" ${SCRATCH}/tone_peaks)
expect_output("^hopsize: cannot use cuda:99" ${SCRATCH}/tone_peaks cuda:99)

if(CLI)
  expect_output("whisper-128" ${prefix}/bin/hopsize presets)
endif()

if(CMAKE_HOST_SYSTEM_NAME STREQUAL Linux)
  execute_process(COMMAND ${NM} --dynamic --defined-only --demangle ${prefix}/${LIBRARY}
    OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  # Public names lie directly in the namespace, or in a class there, or in `detail` for templates.
  set(public "hopsize::([A-Z]|[a-z_0-9]+[[(]|detail::throw_shape_mismatch)")
  string(REGEX REPLACE "[0-9a-f]+ . ((typeinfo|typeinfo name|vtable) for )?${public}[^\n]*\n" ""
    others "${symbols}")
  # Each function of the C header is there, and no other.
  file(READ ${prefix}/include/hopsize/hopsize.h header)
  string(REGEX MATCHALL "hopsize_[a-z0-9_]+\\(" functions "${header}")
  foreach(function IN LISTS functions)
    string(REPLACE "(" "\n" line " T ${function}")
    if(NOT symbols MATCHES "${line}")
      message(FATAL_ERROR "The library lacks ${function})")
    endif()
    string(REGEX REPLACE "[0-9a-f]+${line}" "" others "${others}")
  endforeach()
  if(others OR NOT symbols)
    message(FATAL_ERROR "The library exports more than its interface:\n${others}")
  endif()
endif()
