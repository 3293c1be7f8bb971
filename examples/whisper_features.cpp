// Whisper's features of a tone. Usage: whisper_features [DEVICE]

#include <algorithm>
#include <cmath>
#include <hopsize/hopsize.hpp>
#include <iostream>
#include <numbers>
#include <vector>

int main(int argc, char** argv) try {
  const hopsize::Device device(argc > 1 ? argv[1] : "cpu");
  const hopsize::AnalysisOptions options = hopsize::preset("whisper-80");
  const hopsize::Analysis whisper(options, device);

  // One second at 1 kHz.
  std::vector<float> samples(16000);
  for (int n = 0; n < std::ssize(samples); ++n) {
    samples[n] = static_cast<float>(std::sin(2 * std::numbers::pi * 1000 * n / options.sr));
  }

  const hopsize::Shape shape = whisper.output_shape(1, std::ssize(samples));
  std::vector<float> features(hopsize::element_count(shape));
  whisper.run(hopsize::view(samples), hopsize::view(features, shape));

  const auto [clips, mels, frames] = shape;
  const auto loudest = std::ranges::max_element(features) - features.begin();
  std::cout << mels << " mels by " << frames << " frames; the tone is in mel " << loudest / frames
            << '\n';
} catch (const hopsize::DeviceError& error) {
  std::cerr << "no such device: " << error.what() << '\n';
  return 1;
}
