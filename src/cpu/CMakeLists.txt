# Compiles simd/ for one target. Without contraction, a loop's tail rounds as its body does.
function(hopsize_simd_target name)
  hopsize_core_part(hopsize_${name} simd/table.cpp simd/passes.cpp)
  target_compile_definitions(hopsize_${name} PRIVATE
    HOPSIZE_TARGET=${name} HWY_COMPILE_ONLY_STATIC ${ARGN})
  hopsize_gnu_options(hopsize_${name} -ffp-contract=off -fno-math-errno)
  target_link_libraries(hopsize_${name} PRIVATE ${highway})
  if(HOPSIZE_SANITIZE)
    target_compile_options(hopsize_${name} PRIVATE -O1)
  endif()
  # Tools need to read these sources only once.
  if(NOT name STREQUAL avx2)
    set_target_properties(hopsize_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

# Checks of arithmetic on each of the butterflies' thousands of addresses take minutes to compile.
if(HOPSIZE_SANITIZE MATCHES fuzzer)
  set_property(SOURCE simd/passes.cpp PROPERTY COMPILE_OPTIONS
    -fno-sanitize=undefined,fuzzer-no-link -fsanitize-address-outline-instrumentation)
endif()

# The baseline is what the compiler's flags allow: NEON on Arm. Tiles need a fixed vector size.
hopsize_simd_target(baseline
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  # Highway does not trust MSVC with AVX-512.
  set(usual SSE4 AVX2)
  if(NOT MSVC)
    list(APPEND usual AVX3)
  endif()
  set(HOPSIZE_X86_TARGETS ${usual} CACHE STRING "Highway's targets beside the baseline")
  foreach(target IN LISTS HOPSIZE_X86_TARGETS)
    string(TOLOWER ${target} name)
    hopsize_simd_target(${name} HWY_BASELINE_TARGETS=HWY_${target})
    set_property(SOURCE cpu_engine.cpp TARGET_DIRECTORY hopsize_core
      APPEND PROPERTY COMPILE_DEFINITIONS HOPSIZE_WITH_${target})
  endforeach()
  # The sanitizers' tests skip emulated vectors, which would take minutes to instrument.
  if(HOPSIZE_SANITIZE AND HOPSIZE_X86_TARGETS)
    target_compile_options(hopsize_baseline PRIVATE -O0 -fno-sanitize=all)
  endif()
endif()

target_sources(hopsize_core PRIVATE
  cpu_engine.cpp framer.cpp frame_fft.cpp in_frame_chirp.cpp in_frame_fft.cpp in_frame_rows.cpp
  overlap_adder.cpp pipeline.cpp prime_dft.cpp row_fft.cpp stages.cpp tile_reader.cpp tile_writer.cpp)
hopsize_stage_list(cpu)
target_link_libraries(hopsize_core PRIVATE ${highway})
