# A project of its own, built against an installed hopsize:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(hopsize_examples LANGUAGES C CXX)

find_package(hopsize 0.1 REQUIRED)

add_executable(whisper_features whisper_features.cpp)
target_link_libraries(whisper_features PRIVATE hopsize::hopsize)

add_executable(tone_peaks tone_peaks.c)
target_link_libraries(tone_peaks PRIVATE hopsize::hopsize m)

add_executable(live_features live_features.c)
target_link_libraries(live_features PRIVATE hopsize::hopsize)
