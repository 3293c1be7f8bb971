// Each model's front end as its own few lines, so that a slip in a preset's options shows.

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "support/reference.hpp"

namespace hopsize::test::reference {
namespace {

template <class Function>
Table each(Table frames, const Function& function) {
  for (Samples& frame : frames) {
    std::ranges::transform(frame, frame.begin(), function);
  }
  return frames;
}

Table natural_log(const Table& frames, double floor) {
  return each(frames, [&](double x) { return std::log(std::max(x, floor)); });
}

// `count` frames, with the window over samples first + hop t onwards.
Table windowed(const Samples& clip, std::int64_t count, int first, int hop, const Samples& window,
               PadMode mode) {
  const int pad = static_cast<int>(window.size());
  const Samples samples = count > 0 ? padded(clip, pad, pad, mode) : Samples();
  Table frames(count, window);
  for (std::int64_t t = 0; t < count; ++t) {
    for (int i = 0; i < pad; ++i) {
      frames[t][i] *= samples.at(pad + first + hop * t + i);
    }
  }
  return frames;
}

// Powers do not depend on where in a frame its zeros lie.
Table mels(Table frames, int n_fft, double sr, const MelFilters& mel, double power = 2,
           double epsilon = 0) {
  for (Samples& frame : frames) {
    frame.resize(n_fft);
  }
  return filtered(powers(frames, power, epsilon), mel_matrix(mel, sr, n_fft));
}

Samples hann(int length, bool periodic = true) { return window({.periodic = periodic}, length); }

std::int64_t centered_count(const Samples& clip, int hop) {
  return clip.empty() ? 0 : 1 + std::ssize(clip) / hop;
}

Array frames_by_mels(const Table& frames, int n_mels) {
  return frames.empty() ? Array{{1, 0, n_mels}} : from_rows(frames);
}

Array mels_by_frames(const Table& frames, int n_mels) {
  return transposed(frames_by_mels(frames, n_mels));
}

Array whisper(const Samples& clip, int n_mels) {
  const Table frames =
      windowed(clip, std::ssize(clip) / 160, -200, 160, hann(400), PadMode::reflect);
  double largest = -HUGE_VAL;
  const Table logs = each(mels(frames, 400, 16000, {.n_mels = n_mels}), [&](double x) {
    largest = std::max(largest, std::log10(std::max(x, 1e-10)));
    return std::log10(std::max(x, 1e-10));
  });
  return mels_by_frames(each(logs, [&](double x) { return (std::max(x, largest - 8) + 4) / 4; }),
                        n_mels);
}

Table nemo_logs(const Samples& clip, std::int64_t count, PadMode mode, int n_mels) {
  const Table frames =
      windowed(preemphasized(clip, 0.97), count, -200, 160, hann(400, false), mode);
  return each(mels(frames, 512, 16000, {.n_mels = n_mels}),
              [](double x) { return std::log(x + std::pow(2, -24)); });
}

Array nemo(const Samples& clip, bool legacy, int n_mels) {
  const Table logs = legacy ? nemo_logs(clip, centered_count(clip, 160), PadMode::reflect, n_mels)
                            : nemo_logs(clip, std::ssize(clip) / 160, PadMode::constant, n_mels);
  return mels_by_frames(standardized(logs, {1, 0, 1e-5}), n_mels);
}

Array lfm2(const Samples& clip) {
  const Table logs = nemo_logs(clip, std::ssize(clip) / 160, PadMode::constant, 128);
  Table frames = standardized(logs, {1, 0, 1e-5});
  frames.resize(centered_count(clip, 160), Samples(128));
  return frames_by_mels(frames, 128);
}

Table kaldi(const Samples& clip, bool snip_edges, double gain, double hann_exponent, int n_mels,
            double fmax) {
  const std::int64_t length = std::ssize(clip);
  const std::int64_t snipped = length < 400 ? 0 : 1 + (length - 400) / 160;
  Table frames = windowed(clip, snip_edges ? snipped : (length + 80) / 160, snip_edges ? 0 : -120,
                          160, Samples(400, gain), PadMode::symmetric);
  const Samples window =
      each({hann(400, false)}, [&](double w) { return std::pow(w, hann_exponent); })[0];
  for (Samples& frame : frames) {
    frame = detrended(frame, Detrend::constant);
    frame = preemphasized(frame, 0.97, frame[0]);
    std::ranges::transform(frame, window, frame.begin(), std::multiplies());
  }
  const MelFilters mel = {n_mels, 20, fmax, MelScale::kaldi, MelNorm::none};
  return natural_log(mels(frames, 512, 16000, mel), std::pow(2, -23));
}

Array ast(const Samples& clip) {
  Table frames = kaldi(clip, true, 1, 1, 128, 8000);
  frames.resize(1024, Samples(128));
  return from_rows(each(frames, [](double x) { return (x + 4.2677393) / (2 * 4.5689974); }));
}

Array gan(const Samples& clip, double sr, int n_mels, double fmax) {
  const Table frames =
      windowed(clip, std::ssize(clip) / 256, -384, 256, hann(1024), PadMode::reflect);
  const Table sums = mels(frames, 1024, sr, {.n_mels = n_mels, .fmax = fmax}, 1, 1e-9);
  return mels_by_frames(natural_log(sums, 1e-5), n_mels);
}

Array vocos(const Samples& clip) {
  const Table frames =
      windowed(clip, centered_count(clip, 256), -512, 256, hann(1024), PadMode::reflect);
  const MelFilters mel = {100, 0, 12000, MelScale::htk, MelNorm::none};
  return mels_by_frames(natural_log(mels(frames, 1024, 24000, mel, 1), 1e-7), 100);
}

Array clap(const Samples& clip) {
  const Table frames =
      windowed(clip, centered_count(clip, 480), -512, 480, hann(1024), PadMode::reflect);
  const Table sums = mels(frames, 1024, 48000, {64, 50, 14000});
  return frames_by_mels(each(sums, [](double x) { return 10 * std::log10(std::max(x, 1e-10)); }),
                        64);
}

}  // namespace

std::vector<std::string> stated_presets() {
  return {"whisper-80",      "whisper-128", "nemo-80",     "nemo-128",     "nemo-legacy-80",
          "nemo-legacy-128", "lfm2-audio",  "kaldi-fbank", "sherpa-fbank", "ast",
          "hifigan",         "bigvgan-24k", "vocos",       "clap"};
}

Array features(const std::string& preset, const Samples& clip) {
  const int n_mels = preset.ends_with("-80") ? 80 : 128;
  if (preset.starts_with("whisper-")) {
    return whisper(clip, n_mels);
  }
  if (preset.starts_with("nemo-")) {
    return nemo(clip, preset.starts_with("nemo-legacy-"), n_mels);
  }
  if (preset == "lfm2-audio") {
    return lfm2(clip);
  }
  if (preset == "kaldi-fbank") {
    return frames_by_mels(kaldi(clip, true, 32768, 0.85, 80, 8000), 80);
  }
  if (preset == "sherpa-fbank") {
    return frames_by_mels(kaldi(clip, false, 1, 0.85, 80, 7600), 80);
  }
  if (preset == "ast") {
    return ast(clip);
  }
  if (preset == "hifigan") {
    return gan(clip, 22050, 80, 8000);
  }
  if (preset == "bigvgan-24k") {
    return gan(clip, 24000, 100, 12000);
  }
  if (preset == "vocos") {
    return vocos(clip);
  }
  if (preset == "clap") {
    return clap(clip);
  }
  throw std::logic_error("no reference for the preset " + preset);
}

}  // namespace hopsize::test::reference
