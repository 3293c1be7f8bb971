// The end of a vocoder such as Vocos, as a ggml graph: its last layer gives each frame's log
// magnitudes and then its phases, and hopsize's polar inverse is the operator that makes samples.

#include <ggml-cpu.h>
#include <ggml.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <exception>
#include <hopsize/hopsize.hpp>
#include <vector>

namespace {

/// Clips from `first` on, of a float32 tensor with any strides. ggml lists the fastest axis first.
hopsize::View clips_of(const ggml_tensor* tensor, std::int64_t first, std::int64_t count) {
  const auto stride = [&](int axis) -> std::int64_t { return tensor->nb[axis] / sizeof(float); };
  return {.data = static_cast<float*>(tensor->data) + first * stride(2),
          .shape = {count, tensor->ne[1], tensor->ne[0]},
          .strides = {stride(2), stride(1), stride(0)}};
}

/// Each of ggml's threads calls this, and takes its share of the clips.
void compute_istft_polar(ggml_tensor* out, int thread, int threads, void* plan) {
  const std::int64_t first = out->ne[1] * thread / threads;
  const std::int64_t count = out->ne[1] * (thread + 1) / threads - first;
  const hopsize::View samples = {.data = static_cast<float*>(out->data) + first * out->ne[0],
                                 .shape = {1, count, out->ne[0]}};
  try {
    static_cast<const hopsize::Synthesis*>(plan)->run_polar(
        clips_of(out->src[0], first, count), clips_of(out->src[1], first, count), samples,
        hopsize::MagnitudeScale::log, {.threads = 1});
  } catch (const std::exception& error) {
    // An operator has no way to fail, and no exception may pass through ggml.
    GGML_ABORT("%s", error.what());
  }
}

/// From two tensors of {bins, frames, clips} to {samples, clips}. The plan must outlive the graph.
ggml_tensor* istft_polar(ggml_context* context, hopsize::Synthesis& plan,
                         ggml_tensor* log_magnitude, ggml_tensor* phase) {
  GGML_ASSERT(log_magnitude->type == GGML_TYPE_F32 && phase->type == GGML_TYPE_F32);
  GGML_ASSERT(ggml_are_same_shape(log_magnitude, phase) && ggml_is_3d(phase));
  std::array parts = {log_magnitude, phase};
  return ggml_custom_4d(context, GGML_TYPE_F32, plan.samples(phase->ne[1]), phase->ne[2], 1, 1,
                        parts.data(), parts.size(), compute_istft_polar, GGML_N_TASKS_MAX, &plan);
}

}  // namespace

int main() {
  constexpr int kClips = 3;
  constexpr int kFrames = 100;
  constexpr int kSize = 1024;
  constexpr int kHop = 256;
  constexpr int kBins = kSize / 2 + 1;
  constexpr int kSamples = kFrames * kHop;
  constexpr auto kSame = hopsize::Padding::same;

  // In place of a network, the spectra of three sweeps, so that the right result is known.
  std::vector<float> sweeps(kClips * kSamples);
  for (int sample = 0; sample < kClips * kSamples; ++sample) {
    sweeps[sample] = static_cast<float>(std::sin(1e-5 * sample * sample) / 2);
  }
  std::vector<std::complex<float>> spectra(kClips * kFrames * kBins);
  hopsize::Analysis({.framing = {.n_fft = kSize, .hop_length = kHop, .padding = kSame}})
      .run(hopsize::view(sweeps, {1, kClips, kSamples}),
           hopsize::view(spectra, {kClips, kFrames, kBins}));

  ggml_context* context =
      ggml_init({.mem_size = 16 << 20, .mem_buffer = nullptr, .no_alloc = false});
  ggml_tensor* hidden = ggml_new_tensor_3d(context, GGML_TYPE_F32, 2 * kBins, kFrames, kClips);
  ggml_tensor* bias = ggml_set_f32(ggml_new_tensor_1d(context, GGML_TYPE_F32, 2 * kBins), 0);
  for (int cell = 0; cell < std::ssize(spectra); ++cell) {
    float* frame = ggml_get_data_f32(hidden) + cell / kBins * 2 * kBins;
    frame[cell % kBins] = std::log(std::abs(spectra[cell]) + 1e-20F);
    frame[kBins + cell % kBins] = std::arg(spectra[cell]);
  }

  // The two halves are views, which the operator reads where they lie.
  hopsize::Synthesis plan({.n_fft = kSize, .hop_length = kHop, .padding = kSame});
  ggml_tensor* layer = ggml_add(context, hidden, bias);
  const auto half = [&](int index) {
    return ggml_view_3d(context, layer, kBins, kFrames, kClips, layer->nb[1], layer->nb[2],
                        index * kBins * sizeof(float));
  };
  ggml_tensor* audio = ggml_clamp(context, istft_polar(context, plan, half(0), half(1)), -1, 1);
  ggml_cgraph* graph = ggml_new_graph(context);
  ggml_build_forward_expand(graph, audio);
  GGML_ASSERT(ggml_graph_compute_with_ctx(context, graph, 2) == GGML_STATUS_SUCCESS);

  double squares = 0;
  for (int sample = 0; sample < kClips * kSamples; ++sample) {
    squares += std::pow(ggml_get_data_f32(audio)[sample] - sweeps[sample], 2);
  }
  std::printf("%d clips of %d samples; the error's RMS is %.1e\n", static_cast<int>(audio->ne[1]),
              static_cast<int>(audio->ne[0]), std::sqrt(squares / (kClips * kSamples)));
  ggml_free(context);
}
