// decode_audio FILE RATE OUT.npy: the samples that the command line would analyse, for the tests.

#include <array>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "io/audio_reader.hpp"
#include "io/npy.hpp"
#include "io/resampled_reader.hpp"

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  hopsize::io::InputFile input(arguments.at(1));
  hopsize::io::AudioReader reader(input, {});
  hopsize::io::ResampledReader<float> resampled(reader, {.target_sr = std::stod(arguments.at(2))});
  std::vector<float> samples;
  while (resampled.read(samples)) {
  }
  for (const std::string& warning : reader.warnings()) {
    std::cerr << warning << '\n';
  }
  hopsize::io::OutputFile output(arguments.at(3));
  hopsize::io::write_npy(output, std::array<std::int64_t, 1>{std::ssize(samples)}, samples);
  output.commit();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
