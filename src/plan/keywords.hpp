#pragma once

// The option structs as flat keywords, which Python and C share. A `keywords` object has
//   bool take(const char* name, T& target), which returns false if the name was not given, and
//   void refuse_the_rest(), which throws for a given name that nothing took.

#include <optional>

#include "hopsize/hopsize.hpp"
#include "plan/message.hpp"

namespace hopsize::detail {

template <class Step>
void turn(std::optional<Step>& step, bool on) {
  step = on ? std::optional(step.value_or(Step{})) : std::nullopt;
}

/// The keyword that turns an optional step on, or off if it is given as none.
template <class Step, class T>
void take_switch(auto& keywords, const char* name, std::optional<Step>& step, T Step::*field) {
  std::optional<T> value;
  if (keywords.take(name, value)) {
    turn(step, value.has_value());
    if (step) {
      (*step).*field = *value;
    }
  }
}

/// Gives a function that takes one setting of an optional step, which must be on.
template <class Step>
auto settings_of(auto& keywords, std::optional<Step>& step, const char* switch_name) {
  return [&keywords, &step, switch_name]<class T>(const char* name, T Step::*field) {
    T unused{};
    const bool given = keywords.take(name, step ? (*step).*field : unused);
    require(step || !given, name, " would have no effect: set ", switch_name, " too");
  };
}

/// What analysis and synthesis share.
void take_frame_shape(auto& keywords, auto& options) {
  keywords.take("n_fft", options.n_fft);
  keywords.take("hop_length", options.hop_length);
  keywords.take("win_length", options.win_length);
  keywords.take("window", options.window);
  keywords.take("window_align", options.window_align);
  keywords.take("padding", options.padding);
}

void take_framing(auto& keywords, Framing& framing) {
  take_frame_shape(keywords, framing);
  keywords.take("pad_mode", framing.pad_mode);
  keywords.take("input_scale", framing.input_scale);
  keywords.take("preemphasis", framing.preemphasis);
  keywords.take("detrend", framing.detrend);
  keywords.take("frame_preemphasis", framing.frame_preemphasis);
  keywords.take("last_frame", framing.last_frame);
}

void take_filterbank(auto& keywords, AnalysisOptions& options) {
  if (keywords.take("filters", options.filters)) {
    options.mel.reset();
    const int bins = options.framing.n_fft / 2 + 1;
    for (const Filter& filter : options.filters) {
      require(std::ssize(filter.weights) == bins, "filters has ", filter.weights.size(),
              " columns, but n_fft=", options.framing.n_fft, " gives ", bins, " bins");
    }
  }
  take_switch(keywords, "n_mels", options.mel, &MelFilters::n_mels);
  const auto take = settings_of(keywords, options.mel, "n_mels");
  take("fmin", &MelFilters::fmin);
  take("fmax", &MelFilters::fmax);
  take("mel_scale", &MelFilters::scale);
  take("mel_norm", &MelFilters::norm);
}

void take_logarithm(auto& keywords, std::optional<Logarithm>& log) {
  take_switch(keywords, "log_base", log, &Logarithm::base);
  const auto take = settings_of(keywords, log, "log_base");
  take("log_multiplier", &Logarithm::multiplier);
  take("log_epsilon", &Logarithm::epsilon);
  take("log_floor", &Logarithm::floor);
  take("log_top", &Logarithm::top);
  take("log_shift", &Logarithm::shift);
  take("log_divisor", &Logarithm::divisor);
}

void take_cepstrum(auto& keywords, std::optional<Cepstrum>& cepstrum) {
  take_switch(keywords, "n_mfcc", cepstrum, &Cepstrum::n_mfcc);
  const auto take = settings_of(keywords, cepstrum, "n_mfcc");
  take("orthonormal", &Cepstrum::orthonormal);
  take("lifter", &Cepstrum::lifter);
  take("lifter_offset", &Cepstrum::lifter_offset);
}

void take_standardization(auto& keywords, std::optional<Standardization>& step) {
  if (bool on = false; keywords.take("standardize", on)) {
    turn(step, on);
  }
  const auto take = settings_of(keywords, step, "standardize");
  take("ddof", &Standardization::ddof);
  take("variance_epsilon", &Standardization::variance_epsilon);
  take("deviation_epsilon", &Standardization::deviation_epsilon);
}

void take_all(auto& keywords, AnalysisOptions& options) {
  keywords.take("sr", options.sr);
  take_framing(keywords, options.framing);
  keywords.take("spectrum", options.spectrum);
  keywords.take("power", options.power);
  keywords.take("power_epsilon", options.power_epsilon);
  take_filterbank(keywords, options);
  take_logarithm(keywords, options.log);
  take_cepstrum(keywords, options.cepstrum);
  take_standardization(keywords, options.standardize);
  keywords.take("fixed_frames", options.fixed_frames);
  keywords.take("layout", options.layout);
}

void take_all(auto& keywords, BandOptions& options) {
  keywords.take("sr", options.sr);
  keywords.take("edges", options.edges);
  keywords.take("measure", options.measure);
  keywords.take("floor_db", options.floor_db);
  take_framing(keywords, options.framing);
}

void take_all(auto& keywords, SynthesisOptions& options) { take_frame_shape(keywords, options); }

void take_all(auto& keywords, WelchOptions& options) {
  keywords.take("fs", options.fs);
  keywords.take("window", options.window);
  keywords.take("nperseg", options.nperseg);
  keywords.take("noverlap", options.noverlap);
  keywords.take("nfft", options.nfft);
  keywords.take("detrend", options.detrend);
  keywords.take("scaling", options.scaling);
}

void take_all(auto& keywords, PeakOptions& options) {
  keywords.take("mode", options.mode);
  keywords.take("interpolate", options.interpolate);
}

void take_all(auto& keywords, Col2ImOptions& options) {
  keywords.take("kernel_size", options.kernel_size);
  keywords.take("stride", options.stride);
  keywords.take("padding_left", options.padding_left);
  keywords.take("padding_right", options.padding_right);
  keywords.take("output_padding", options.output_padding);
  keywords.take("dilation", options.dilation);
}

void take_all(auto& keywords, DecibelOptions& options) {
  keywords.take("multiplier", options.multiplier);
  keywords.take("ref", options.ref);
  keywords.take("amin", options.amin);
  keywords.take("top_db", options.top_db);
  keywords.take("absolute", options.absolute);
}

/// `options`, changed as the keywords say.
template <class Options>
Options from_keywords(auto keywords, Options options = {}) {
  take_all(keywords, options);
  keywords.refuse_the_rest();
  return options;
}

}  // namespace hopsize::detail
