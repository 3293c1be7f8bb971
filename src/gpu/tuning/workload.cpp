#include "gpu/tuning/workload.hpp"

#include <algorithm>
#include <sstream>

#include "hopsize/hopsize.hpp"
#include "plan/names.hpp"

namespace hopsize::gpu {
namespace {

using std::int64_t;

constexpr auto kKinds =
    detail::name_list("stft", "magnitude", "mel", "bands", "welch", "istft", "polar");

View resident(void* memory, const Shape& shape, DataType type = DataType::float32) {
  return {.data = memory, .type = type, .shape = shape, .memory = Memory::device};
}

Workload analysis(const AnalysisOptions& options, int64_t samples) {
  const Analysis sizes(options);
  const DataType type =
      options.spectrum == Spectrum::complex ? DataType::complex64 : DataType::float32;
  return {sizes.frames(samples), samples,
          element_count(sizes.output_shape(1, samples)) * size_of(type) / 4,
          [=](const Device& device) {
            return [=, plan = Analysis(options, device)](void* in, void* out, int64_t clips) {
              plan.run(resident(in, {1, clips, samples}),
                       resident(out, plan.output_shape(clips, samples), type));
            };
          }};
}

/// A vocoder's magnitudes and phases have consecutive frames side by side.
Workload synthesis(const SynthesisOptions& options, bool is_polar, int64_t samples) {
  const Synthesis sizes(options);
  const int64_t frames = 2 + samples / *options.hop_length;
  const int64_t length = sizes.samples(frames);
  const int64_t bins = options.n_fft / 2 + 1;
  return {frames, 2 * frames * bins, length, [=](const Device& device) {
            return [=, plan = Synthesis(options, device)](void* in, void* out, int64_t clips) {
              const View signal = resident(out, {1, clips, length});
              if (!is_polar) {
                return plan.run(resident(in, {clips, frames, bins}, DataType::complex64), signal);
              }
              View magnitude = resident(in, {clips, frames, bins});
              magnitude.strides = {2 * frames * bins, 1, frames};
              View phase = magnitude;
              phase.byte_offset = 4 * frames * bins;
              plan.run_polar(magnitude, phase, signal, MagnitudeScale::log);
            };
          }};
}

Workload welch(int n_fft, int hop, int64_t samples) {
  const WelchOptions options = {
      .nperseg = n_fft, .noverlap = n_fft - hop, .detrend = Detrend::none};
  const int64_t bins = std::ssize(Welch(options).frequencies());
  return {(samples - n_fft + hop) / hop, samples, bins, [=](const Device& device) {
            return [=, plan = Welch(options, device)](void* in, void* out, int64_t clips) {
              plan.run(resident(in, {1, clips, samples}), resident(out, {1, clips, bins}));
            };
          }};
}

}  // namespace

Workload parse_workload(const std::string& text, int64_t samples) {
  if (std::ranges::count(presets(), text) > 0) {
    return analysis(preset(text), samples);
  }
  std::istringstream fields(text);
  std::string kind;
  int n_fft = 0;
  char slash = 0;
  int hop = 0;
  std::getline(fields, kind, '/') >> n_fft >> slash >> hop;
  detail::require(fields && fields.eof() && slash == '/' && std::ranges::count(kKinds, kind) > 0,
                  "the workload \"", text,
                  "\" must be a preset, or KIND/N_FFT/HOP with one of: ", detail::joined(kKinds));
  if (kind == "istft" || kind == "polar") {
    return synthesis({n_fft, hop}, kind == "polar", samples);
  }
  if (kind == "welch") {
    return welch(n_fft, hop, samples);
  }
  AnalysisOptions options = {.framing = {n_fft, hop}};
  if (kind == "bands") {
    options = band_levels({.sr = 44100, .framing = options.framing});
  } else if (kind == "mel") {
    options.spectrum = Spectrum::power;
    options.mel.emplace();
    options.layout = Layout::frames_last;
  } else if (kind == "magnitude") {
    options.spectrum = Spectrum::power;
    options.power = 1;
  }
  return analysis(options, samples);
}

}  // namespace hopsize::gpu
