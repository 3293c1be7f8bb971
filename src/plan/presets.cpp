#include <array>
#include <cmath>
#include <stdexcept>

#include "base/message.hpp"
#include "hopsize/analysis.hpp"
#include "plan/names.hpp"

namespace hopsize {
namespace {

AnalysisOptions whisper(int n_mels) {
  return {
      .sr = 16000,
      .framing = {.n_fft = 400,
                  .hop_length = 160,
                  .pad_mode = PadMode::reflect,
                  .last_frame = LastFrame::drop},
      .spectrum = Spectrum::power,
      .mel = MelFilters{.n_mels = n_mels},
      .log = Logarithm{.base = LogBase::ten, .floor = 1e-10, .top = 8, .shift = 4, .divisor = 4},
      .layout = Layout::frames_last};
}

AnalysisOptions nemo(int n_mels) {
  return {.sr = 16000,
          .framing = {.n_fft = 512,
                      .hop_length = 160,
                      .win_length = 400,
                      .window = {.periodic = false},
                      .preemphasis = 0.97,
                      .last_frame = LastFrame::drop},
          .spectrum = Spectrum::power,
          .mel = MelFilters{.n_mels = n_mels},
          .log = Logarithm{.epsilon = 0x1p-24},
          .standardize = Standardization{.ddof = 1, .deviation_epsilon = 1e-5},
          .layout = Layout::frames_last};
}

AnalysisOptions nemo_legacy(int n_mels) {
  AnalysisOptions options = nemo(n_mels);
  options.framing.pad_mode = PadMode::reflect;
  options.framing.last_frame = LastFrame::keep;
  return options;
}

AnalysisOptions lfm2_audio(int n_mels) {
  AnalysisOptions options = nemo(n_mels);
  options.framing.last_frame = LastFrame::zero;
  options.layout = Layout::frames_first;
  return options;
}

MelFilters kaldi_mel(int n_mels) {
  return {.n_mels = n_mels, .fmin = 20, .scale = MelScale::kaldi, .norm = MelNorm::none};
}

AnalysisOptions kaldi_fbank(int n_mels) {
  return {.sr = 16000,
          .framing = {.n_fft = 512,
                      .hop_length = 160,
                      .win_length = 400,
                      .window = {.shape = WindowShape::povey, .periodic = false},
                      .window_align = WindowAlign::left,
                      .input_scale = 32768,
                      .padding = Padding::kaldi_snip,
                      .detrend = Detrend::constant,
                      .frame_preemphasis = 0.97},
          .spectrum = Spectrum::power,
          .mel = kaldi_mel(n_mels),
          .log = Logarithm{.floor = 0x1p-23}};
}

AnalysisOptions sherpa_fbank(int n_mels) {
  AnalysisOptions options = kaldi_fbank(n_mels);
  options.framing.input_scale = 1;
  options.framing.padding = Padding::kaldi_center;
  options.framing.pad_mode = PadMode::symmetric;
  options.mel.emplace(kaldi_mel(n_mels)).fmax = 7600;
  return options;
}

AnalysisOptions ast(int n_mels) {
  AnalysisOptions options = kaldi_fbank(n_mels);
  options.framing.input_scale = 1;
  options.framing.window.shape = WindowShape::hann;
  options.mel.emplace(kaldi_mel(n_mels)).allow_empty = true;
  options.log = Logarithm{.floor = 0x1p-23, .shift = 4.2677393, .divisor = 2 * 4.5689974};
  options.fixed_frames = 1024;
  return options;
}

AnalysisOptions hifigan(int n_mels) {
  return {.sr = 22050,
          .framing = {.n_fft = 1024,
                      .hop_length = 256,
                      .padding = Padding::same,
                      .pad_mode = PadMode::reflect},
          .spectrum = Spectrum::power,
          .power = 1,
          .power_epsilon = 1e-9,
          .mel = MelFilters{.n_mels = n_mels, .fmax = 8000},
          .log = Logarithm{.floor = 1e-5},
          .layout = Layout::frames_last};
}

AnalysisOptions bigvgan_24k(int n_mels) {
  AnalysisOptions options = hifigan(n_mels);
  options.sr = 24000;
  options.mel = MelFilters{.n_mels = n_mels};
  return options;
}

AnalysisOptions vocos(int n_mels) {
  return {.sr = 24000,
          .framing = {.n_fft = 1024, .hop_length = 256, .pad_mode = PadMode::reflect},
          .spectrum = Spectrum::power,
          .power = 1,
          .mel = MelFilters{.n_mels = n_mels, .scale = MelScale::htk, .norm = MelNorm::none},
          .log = Logarithm{.floor = 1e-7},
          .layout = Layout::frames_last};
}

AnalysisOptions clap(int n_mels) {
  return {.sr = 48000,
          .framing = {.n_fft = 1024, .hop_length = 480, .pad_mode = PadMode::reflect},
          .spectrum = Spectrum::power,
          .mel = MelFilters{.n_mels = n_mels, .fmin = 50, .fmax = 14000},
          .log = Logarithm{.base = LogBase::ten, .multiplier = 10, .floor = 1e-10}};
}

/// As Kaldi's recipes run it, with --use-energy=false.
AnalysisOptions kaldi_mfcc(int n_mels) {
  AnalysisOptions options = kaldi_fbank(n_mels);
  options.cepstrum = Cepstrum{.n_mfcc = 13, .lifter = 22};
  return options;
}

AnalysisOptions sensevoice(int n_mels) {
  AnalysisOptions options = kaldi_fbank(n_mels);
  options.framing.window.shape = WindowShape::hamming;
  options.stack = Stacking{7, 6};
  return options;
}

AnalysisOptions campplus(int n_mels) {
  AnalysisOptions options = kaldi_fbank(n_mels);
  options.framing.input_scale = 1;
  options.standardize = Standardization{.divides = false};
  return options;
}

AnalysisOptions seamless_m4t(int n_mels) {
  AnalysisOptions options = kaldi_fbank(n_mels);
  options.standardize = Standardization{.variance_epsilon = 1e-7, .deviation_epsilon = 0};
  options.stack = Stacking{2};
  return options;
}

AnalysisOptions phi4_multimodal(int n_mels) {
  AnalysisOptions options = kaldi_fbank(n_mels);
  options.framing.window.shape = WindowShape::hamming;
  options.framing.detrend = Detrend::none;
  options.mel = MelFilters{n_mels, 0, 7690, MelScale::kaldi, MelNorm::none};
  options.log = Logarithm{.floor = 1};
  return options;
}

AnalysisOptions granite_speech(int n_mels) {
  AnalysisOptions options = whisper(n_mels);
  options.framing = {
      .n_fft = 512, .hop_length = 160, .win_length = 400, .pad_mode = PadMode::reflect};
  options.mel = MelFilters{.n_mels = n_mels, .scale = MelScale::htk, .norm = MelNorm::none};
  options.layout = Layout::frames_first;
  options.stack = Stacking{2};
  return options;
}

/// A fixed maximum of 1.5 takes the place of the clip's, so it streams.
AnalysisOptions voxtral_realtime(int n_mels) {
  AnalysisOptions options = whisper(n_mels);
  options.log =
      Logarithm{.base = LogBase::ten, .floor = std::pow(10, 1.5 - 8), .shift = 4, .divisor = 4};
  return options;
}

/// A frame waits for one more sample than its window takes.
AnalysisOptions gemma3n(int n_mels) {
  return {.sr = 16000,
          .framing = {.n_fft = 1024,
                      .hop_length = 160,
                      .win_length = 512,
                      .window_align = WindowAlign::left,
                      .padding = Padding::kaldi_snip,
                      .frame_preemphasis = 0.97,
                      .pad_right = -1},
          .spectrum = Spectrum::power,
          .power = 1,
          .mel = MelFilters{n_mels, 125, 7600, MelScale::htk, MelNorm::none},
          .log = Logarithm{.floor = 1e-5}};
}

AnalysisOptions gemma4(int n_mels) {
  AnalysisOptions options = gemma3n(n_mels);
  options.framing.n_fft = 512;
  options.framing.win_length = 320;
  options.framing.frame_preemphasis = 0;
  options.framing.pad_left = 160;
  options.mel = MelFilters{n_mels, 0, 8000, MelScale::htk, MelNorm::none, /*allow_empty=*/true};
  options.log = Logarithm{.epsilon = 1e-3};
  return options;
}

AnalysisOptions speecht5(int n_mels) {
  return {.sr = 16000,
          .framing = {.n_fft = 1024, .hop_length = 256, .pad_mode = PadMode::reflect},
          .spectrum = Spectrum::power,
          .power = 1,
          .mel = MelFilters{.n_mels = n_mels, .fmin = 80, .fmax = 7600},
          .log = Logarithm{.base = LogBase::ten, .floor = 1e-10}};
}

/// ln(1 + 1000 x) of magnitudes that are divided by the root of n_fft.
AnalysisOptions beat_this(int n_mels) {
  return {.sr = 22050,
          .framing = {.n_fft = 1024,
                      .hop_length = 441,
                      .input_scale = 1000.0 / 32,
                      .pad_mode = PadMode::reflect},
          .spectrum = Spectrum::power,
          .power = 1,
          .mel = MelFilters{.n_mels = n_mels, .fmin = 30, .fmax = 11000, .norm = MelNorm::none},
          .log = Logarithm{.epsilon = 1}};
}

struct Preset {
  std::string_view name;
  AnalysisOptions (*family)(int n_mels);
  int n_mels;
};

constexpr auto kPresets = std::to_array<Preset>({
    {"whisper-80", whisper, 80},
    {"whisper-128", whisper, 128},
    {"nemo-80", nemo, 80},
    {"nemo-128", nemo, 128},
    {"nemo-legacy-80", nemo_legacy, 80},
    {"nemo-legacy-128", nemo_legacy, 128},
    {"lfm2-audio", lfm2_audio, 128},
    {"kaldi-fbank", kaldi_fbank, 80},
    {"sherpa-fbank", sherpa_fbank, 80},
    {"ast", ast, 128},
    {"hifigan", hifigan, 80},
    {"bigvgan-24k", bigvgan_24k, 100},
    {"vocos", vocos, 100},
    {"clap", clap, 64},
    {"kaldi-mfcc", kaldi_mfcc, 23},
    {"sensevoice", sensevoice, 80},
    {"campplus", campplus, 80},
    {"seamless-m4t", seamless_m4t, 80},
    {"phi4-multimodal", phi4_multimodal, 80},
    {"granite-speech", granite_speech, 80},
    {"voxtral-realtime", voxtral_realtime, 128},
    {"gemma3n", gemma3n, 128},
    {"gemma4", gemma4, 128},
    {"speecht5", speecht5, 80},
    {"beat-this", beat_this, 128},
});

}  // namespace

std::vector<std::string> presets() {
  std::vector<std::string> names;
  names.reserve(kPresets.size());
  for (const Preset& entry : kPresets) {
    names.emplace_back(entry.name);
  }
  return names;
}

AnalysisOptions preset(std::string_view name) {
  for (const Preset& entry : kPresets) {
    if (entry.name == name) {
      return entry.family(entry.n_mels);
    }
  }
  throw std::invalid_argument(
      detail::message("preset=\"", name, "\" must be one of: ", detail::joined(presets())));
}

}  // namespace hopsize
