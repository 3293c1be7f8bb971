# The tests in this folder are run by pytest.
add_executable(decode_audio decode_audio.cpp)
target_link_libraries(decode_audio PRIVATE hopsize_io)
