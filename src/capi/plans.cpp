// The operations on whole clips.

#include <algorithm>
#include <span>
#include <string>

#include "base/message.hpp"
#include "capi/boundary.hpp"
#include "capi/handles.hpp"
#include "capi/options.hpp"

using hopsize::capi::create;
using hopsize::capi::device_of;
using hopsize::capi::guarded;
using hopsize::capi::read_options;
using hopsize::capi::run_options;

namespace {

struct PresetList {
  PresetList() {
    for (const std::string& name : texts) {
      names.push_back(name.c_str());
    }
  }

  std::vector<std::string> texts = hopsize::presets();
  std::vector<const char*> names;
};

hopsize_analysis make_analysis(const hopsize::AnalysisOptions& options,
                               const hopsize_device* device) {
  return {options, device_of(device)};
}

std::span<const int64_t> lengths_of(const hopsize::View& signal, const int64_t* lengths) {
  return {lengths, lengths != nullptr && signal.shape[1] > 0 ? std::size_t(signal.shape[1]) : 0};
}

template <class Options, class Handle>
hopsize_status create_plan(const hopsize_options* options, const hopsize_device* device,
                           Handle** plan) {
  return create(plan, [&] { return Handle{read_options<Options>(options), device_of(device)}; });
}

}  // namespace

hopsize_status hopsize_presets(const char* const** names, int64_t* count) {
  return guarded([&] {
    static const PresetList& list = *new PresetList;
    *HOPSIZE_NOT_NULL(names) = list.names.data();
    *HOPSIZE_NOT_NULL(count) = std::ssize(list.names);
  });
}

hopsize_status hopsize_analysis_create(const char* preset, const hopsize_options* options,
                                       const hopsize_device* device, hopsize_analysis** plan) {
  return create(plan, [&] {
    const auto base = preset ? hopsize::preset(preset) : hopsize::AnalysisOptions{};
    const hopsize::AnalysisOptions chosen = read_options(options, base);
    hopsize::detail::require(!preset || chosen.sr == base.sr || options->values.contains("n_fft"),
                             "sr=", chosen.sr, " is not the ", base.sr,
                             " Hz of the preset: set input_sr for the signal's rate, or n_fft "
                             "too for a model that works at another rate");
    return make_analysis(chosen, device);
  });
}

hopsize_status hopsize_analysis_create_bands(const hopsize_options* options,
                                             const hopsize_device* device,
                                             hopsize_analysis** plan) {
  return create(plan, [&] {
    return make_analysis(hopsize::band_levels(read_options<hopsize::BandOptions>(options)), device);
  });
}

void hopsize_analysis_destroy(hopsize_analysis* plan) { delete plan; }

const char* hopsize_analysis_warning(const hopsize_analysis* plan, int64_t index) {
  const bool exists = plan && index >= 0 && index < std::ssize(plan->plan.warnings());
  return exists ? plan->plan.warnings()[index].c_str() : nullptr;
}

hopsize_status hopsize_analysis_sample_rate(const hopsize_analysis* plan, double* sample_rate) {
  return guarded([&] {
    const hopsize::AnalysisOptions& options = HOPSIZE_NOT_NULL(plan)->options;
    *HOPSIZE_NOT_NULL(sample_rate) = options.input_sr.value_or(options.sr);
  });
}

hopsize_status hopsize_analysis_get_sizes(const hopsize_analysis* plan,
                                          hopsize_analysis_sizes* sizes) {
  return guarded([&] {
    const hopsize::AnalysisOptions& options = HOPSIZE_NOT_NULL(plan)->options;
    *HOPSIZE_NOT_NULL(sizes) = {options.sr, options.framing.n_fft, plan->plan.hop_length(),
                                std::ssize(plan->plan.filters())};
  });
}

hopsize_status hopsize_analysis_window(const hopsize_analysis* plan, double* values,
                                       int64_t count) {
  return guarded([&] {
    const std::vector<double> window = HOPSIZE_NOT_NULL(plan)->plan.window();
    hopsize::detail::require(count == std::ssize(window), "count=", count, " must be n_fft, ",
                             window.size());
    std::ranges::copy(window, HOPSIZE_NOT_NULL(values));
  });
}

hopsize_status hopsize_analysis_filters(const hopsize_analysis* plan, double* weights,
                                        int64_t count) {
  return guarded([&] {
    const std::vector<hopsize::Filter> filters = HOPSIZE_NOT_NULL(plan)->plan.filters();
    const hopsize::AnalysisOptions& options = plan->options;
    const int64_t bins =
        options.constant_q ? options.constant_q->n_bins : options.framing.n_fft / 2 + 1;
    hopsize::detail::require(count == std::ssize(filters) * bins, "count=", count, " must be ",
                             filters.size(), " filters times ", bins, " bins");
    for (const hopsize::Filter& filter : filters) {
      std::fill_n(HOPSIZE_NOT_NULL(weights), bins, 0.0);
      std::ranges::copy(filter.weights, weights + filter.first_bin);
      weights += bins;
    }
  });
}

hopsize_status hopsize_analysis_frames(const hopsize_analysis* plan, int64_t samples,
                                       int64_t* frames) {
  return guarded([&] { *HOPSIZE_NOT_NULL(frames) = HOPSIZE_NOT_NULL(plan)->plan.frames(samples); });
}

hopsize_status hopsize_analysis_output_shape(const hopsize_analysis* plan, int64_t clips,
                                             int64_t samples, int64_t shape[3]) {
  return guarded([&] {
    std::ranges::copy(HOPSIZE_NOT_NULL(plan)->plan.output_shape(clips, samples),
                      HOPSIZE_NOT_NULL(shape));
  });
}

hopsize_status hopsize_analysis_padded_shape(const hopsize_analysis* plan, int64_t clips,
                                             int64_t pad_to, int64_t shape[3]) {
  return guarded([&] {
    std::ranges::copy(HOPSIZE_NOT_NULL(plan)->plan.output_shape(clips, 0, pad_to),
                      HOPSIZE_NOT_NULL(shape));
  });
}

hopsize_status hopsize_analysis_run(const hopsize_analysis* plan, const hopsize_array* signal,
                                    const hopsize_array* out, const hopsize_run_options* how) {
  return hopsize_analysis_run_clips(plan, signal, nullptr, -1, out, how);
}

hopsize_status hopsize_analysis_run_clips(const hopsize_analysis* plan, const hopsize_array* signal,
                                          const int64_t* lengths, int64_t pad_to,
                                          const hopsize_array* out,
                                          const hopsize_run_options* how) {
  return guarded([&] {
    const hopsize::View input = HOPSIZE_VIEW(signal);
    hopsize::ClipLengths clips = {lengths_of(input, lengths)};
    if (pad_to != -1) {
      clips.pad_to = pad_to;
    }
    HOPSIZE_NOT_NULL(plan)->plan.run(input, HOPSIZE_VIEW(out), clips, run_options(how));
  });
}

hopsize_status hopsize_to_decibels(const hopsize_options* options, const hopsize_device* device,
                                   const hopsize_array* values, const hopsize_array* out,
                                   const hopsize_run_options* how) {
  return guarded([&] {
    hopsize::to_decibels(HOPSIZE_VIEW(values), HOPSIZE_VIEW(out),
                         read_options<hopsize::DecibelOptions>(options), device_of(device),
                         run_options(how));
  });
}

hopsize_status hopsize_resample_create(const hopsize_options* options, const hopsize_device* device,
                                       hopsize_resample** plan) {
  return create_plan<hopsize::ResampleOptions>(options, device, plan);
}

void hopsize_resample_destroy(hopsize_resample* plan) { delete plan; }

hopsize_status hopsize_resample_samples(const hopsize_resample* plan, int64_t samples,
                                        int64_t* results) {
  return guarded(
      [&] { *HOPSIZE_NOT_NULL(results) = HOPSIZE_NOT_NULL(plan)->plan.samples(samples); });
}

hopsize_status hopsize_resample_run(const hopsize_resample* plan, const hopsize_array* signal,
                                    const int64_t* lengths, const hopsize_array* out,
                                    const hopsize_run_options* how) {
  return guarded([&] {
    const hopsize::View input = HOPSIZE_VIEW(signal);
    HOPSIZE_NOT_NULL(plan)->plan.run(input, HOPSIZE_VIEW(out), lengths_of(input, lengths),
                                     run_options(how));
  });
}

hopsize_status hopsize_synthesis_create(const hopsize_options* options,
                                        const hopsize_device* device, hopsize_synthesis** plan) {
  return create_plan<hopsize::SynthesisOptions>(options, device, plan);
}

void hopsize_synthesis_destroy(hopsize_synthesis* plan) { delete plan; }

hopsize_status hopsize_synthesis_samples(const hopsize_synthesis* plan, int64_t frames,
                                         int64_t* samples) {
  return guarded(
      [&] { *HOPSIZE_NOT_NULL(samples) = HOPSIZE_NOT_NULL(plan)->plan.samples(frames); });
}

hopsize_status hopsize_synthesis_run(const hopsize_synthesis* plan, const hopsize_array* spectra,
                                     const hopsize_array* out, const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(plan)->plan.run(HOPSIZE_VIEW(spectra), HOPSIZE_VIEW(out), run_options(how));
  });
}

hopsize_status hopsize_griffin_lim(const hopsize_options* options, const hopsize_device* device,
                                   const hopsize_array* magnitudes, int32_t seed,
                                   const hopsize_array* out, const hopsize_run_options* how) {
  return guarded([&] {
    hopsize::GriffinLim(read_options<hopsize::GriffinLimOptions>(options), device_of(device))
        .run(HOPSIZE_VIEW(magnitudes), HOPSIZE_VIEW(out), {}, seed, run_options(how));
  });
}

hopsize_status hopsize_synthesis_run_polar(const hopsize_synthesis* plan,
                                           const hopsize_array* magnitude, int32_t scale,
                                           const hopsize_array* phase, const hopsize_array* out,
                                           const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(plan)->plan.run_polar(HOPSIZE_VIEW(magnitude), HOPSIZE_VIEW(phase),
                                           HOPSIZE_VIEW(out), hopsize::MagnitudeScale{scale},
                                           run_options(how));
  });
}

hopsize_status hopsize_col2im_create(const hopsize_options* options, const hopsize_device* device,
                                     hopsize_col2im** plan) {
  return create_plan<hopsize::Col2ImOptions>(options, device, plan);
}

void hopsize_col2im_destroy(hopsize_col2im* plan) { delete plan; }

hopsize_status hopsize_col2im_samples(const hopsize_col2im* plan, int64_t steps, int64_t* samples) {
  return guarded([&] { *HOPSIZE_NOT_NULL(samples) = HOPSIZE_NOT_NULL(plan)->plan.samples(steps); });
}

hopsize_status hopsize_col2im_run(const hopsize_col2im* plan, const hopsize_array* columns,
                                  const hopsize_array* out, const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(plan)->plan.run(HOPSIZE_VIEW(columns), HOPSIZE_VIEW(out), run_options(how));
  });
}

hopsize_status hopsize_welch_create(const hopsize_options* options, const hopsize_device* device,
                                    hopsize_welch** plan) {
  return create_plan<hopsize::WelchOptions>(options, device, plan);
}

void hopsize_welch_destroy(hopsize_welch* plan) { delete plan; }

hopsize_status hopsize_welch_frequencies(const hopsize_welch* plan, const double** hertz,
                                         int64_t* bins) {
  return guarded([&] {
    *HOPSIZE_NOT_NULL(hertz) = HOPSIZE_NOT_NULL(plan)->frequencies.data();
    *HOPSIZE_NOT_NULL(bins) = std::ssize(plan->frequencies);
  });
}

hopsize_status hopsize_welch_run(const hopsize_welch* plan, const hopsize_array* input,
                                 const hopsize_array* psd, const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(plan)->plan.run(HOPSIZE_VIEW(input), HOPSIZE_VIEW(psd), run_options(how));
  });
}

hopsize_status hopsize_welch_run_split(const hopsize_welch* plan, const hopsize_array* real,
                                       const hopsize_array* imaginary, const hopsize_array* psd,
                                       const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(plan)->plan.run_split(HOPSIZE_VIEW(real), HOPSIZE_VIEW(imaginary),
                                           HOPSIZE_VIEW(psd), run_options(how));
  });
}

hopsize_status hopsize_welch_run_peaks(const hopsize_welch* plan, const hopsize_options* options,
                                       const hopsize_array* input, const hopsize_array* frequencies,
                                       const hopsize_array* powers,
                                       const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(plan)->plan.run_peaks(
        HOPSIZE_VIEW(input), {HOPSIZE_VIEW(frequencies), HOPSIZE_VIEW(powers)},
        read_options<hopsize::PeakOptions>(options), run_options(how));
  });
}

hopsize_status hopsize_real_fft_create(int32_t size, const hopsize_device* device,
                                       hopsize_real_fft** plan) {
  return create(plan, [&] { return hopsize_real_fft{hopsize::RealFft(size, device_of(device))}; });
}

void hopsize_real_fft_destroy(hopsize_real_fft* plan) { delete plan; }

hopsize_status hopsize_real_fft_forward(const hopsize_real_fft* plan, const hopsize_array* signal,
                                        const hopsize_array* spectra,
                                        const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(plan)->plan.forward(HOPSIZE_VIEW(signal), HOPSIZE_VIEW(spectra),
                                         run_options(how));
  });
}

hopsize_status hopsize_real_fft_inverse(const hopsize_real_fft* plan, const hopsize_array* spectra,
                                        const hopsize_array* signal,
                                        const hopsize_run_options* how) {
  return guarded([&] {
    HOPSIZE_NOT_NULL(plan)->plan.inverse(HOPSIZE_VIEW(spectra), HOPSIZE_VIEW(signal),
                                         run_options(how));
  });
}
