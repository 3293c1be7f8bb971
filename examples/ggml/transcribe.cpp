// whisper.cpp, transcribing from hopsize's features. Standard input is mono float32 at any rate:
//   ffmpeg -i talk.mp3 -ac 1 -ar 44100 -f f32le - | transcribe ggml-tiny.bin 44100

#include <whisper.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <hopsize/hopsize.hpp>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace {

/// In place of whisper_pcm_to_mel. Returns the milliseconds of audio, for `duration_ms`.
int set_mel(whisper_context* model, const std::vector<float>& samples, double rate) {
  const int mels = whisper_model_n_mels(model);
  hopsize::AnalysisOptions options = hopsize::preset(mels == 128 ? "whisper-128" : "whisper-80");
  options.input_sr = rate;
  const hopsize::Analysis plan(options);

  // whisper.cpp reads a whole window from wherever it has got to, so 30 s of silence must follow.
  const auto own = static_cast<std::int64_t>(samples.size() * options.sr / rate);
  const std::int64_t pad_to = own + WHISPER_CHUNK_SIZE * WHISPER_SAMPLE_RATE;
  const hopsize::Shape shape = plan.output_shape(1, std::ssize(samples), pad_to);
  std::vector<float> features(hopsize::element_count(shape));
  plan.run(hopsize::view(samples), hopsize::view(features, shape), {.pad_to = pad_to});
  if (whisper_set_mel(model, features.data(), static_cast<int>(shape[2]), mels) != 0) {
    throw std::runtime_error("whisper.cpp refuses the features");
  }
  // As many frames as whisper.cpp counts for these samples itself.
  return 10 * static_cast<int>(1 + (own - WHISPER_N_FFT / 2) / WHISPER_HOP_LENGTH);
}

void transcribe(const char* path, double rate, bool with_own_mel) {
  std::vector<float> samples;
  for (float sample = 0; std::fread(&sample, sizeof sample, 1, stdin) == 1;) {
    samples.push_back(sample);
  }
  if (!(rate > 0) || (with_own_mel && rate != WHISPER_SAMPLE_RATE)) {
    throw std::invalid_argument("the rate must be positive, and 16000 for whisper.cpp's own mel");
  }
  if (samples.size() < rate / 10) {
    throw std::invalid_argument("standard input must hold at least 0.1 s of samples");
  }
  const std::unique_ptr<whisper_context, decltype(&whisper_free)> model(
      whisper_init_from_file_with_params(path, whisper_context_default_params()), whisper_free);
  if (!model) {
    throw std::runtime_error("whisper.cpp cannot load the model");
  }

  whisper_full_params how = whisper_full_default_params(WHISPER_SAMPLING_GREEDY);
  if (!with_own_mel) {
    how.duration_ms = set_mel(model.get(), samples, rate);
    // Given no samples, it takes the features that it has.
    samples.clear();
  }
  if (whisper_full(model.get(), how, samples.data(), static_cast<int>(samples.size())) != 0) {
    throw std::runtime_error("whisper.cpp failed");
  }
  for (int segment = 0; segment < whisper_full_n_segments(model.get()); ++segment) {
    std::printf("%7.2f s %s\n", whisper_full_get_segment_t0(model.get(), segment) / 100.0,
                whisper_full_get_segment_text(model.get(), segment));
  }
}

}  // namespace

int main(int count, char** words) {
  const bool with_own_mel = count == 4 && std::string_view(words[3]) == "--own-mel";
  if (count != 3 && !with_own_mel) {
    std::fputs("usage: transcribe MODEL RATE [--own-mel] <SAMPLES\n", stderr);
    return 2;
  }
  try {
    transcribe(words[1], std::strtod(words[2], nullptr), with_own_mel);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "transcribe: %s\n", error.what());
    return 1;
  }
}
