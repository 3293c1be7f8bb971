#include "options.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "plan/message.hpp"
#include "plan/names.hpp"

namespace hopsize::python {
namespace {

namespace nb = nanobind;
using detail::require;

template <class T>
void cast(const char* name, nb::handle value, T& target, const char* expected) {
  if (!nb::try_cast(value, target)) {
    require(false, name, "=", nb::repr(value).c_str(), " must be ", expected);
  }
}

void read(const char* name, nb::handle value, int& target) {
  cast(name, value, target, "a 32-bit integer");
}

void read(const char* name, nb::handle value, double& target) {
  cast(name, value, target, "a number");
}

void read(const char* name, nb::handle value, bool& target) {
  cast(name, value, target, "True or False");
}

void read(const char* name, nb::handle value, std::vector<double>& target) {
  cast(name, value, target, "a sequence of numbers");
}

template <class Enum>
requires std::is_enum_v<Enum>
void read(const char* name, nb::handle value, Enum& target) {
  target = detail::from_name<Enum>(value.is_none() ? "none" : nb::str(value).c_str(), name);
}

/// From (shape, periodic, beta, values).
void read(const char* name, nb::handle value, Window& target) {
  read(name, value[0], target.shape);
  read(name, value[1], target.periodic);
  read("the Kaiser window's beta", value[2], target.beta);
  read(name, value[3], target.values);
}

/// From the rows of a matrix.
void read(const char* name, nb::handle value, std::vector<Filter>& target) {
  for (const nb::handle row : value) {
    read(name, row, target.emplace_back().weights);
  }
}

template <class T>
void read(const char* name, nb::handle value, std::optional<T>& target) {
  if (value.is_none()) {
    target.reset();
  } else {
    read(name, value, target.emplace());
  }
}

class Keywords {
 public:
  explicit Keywords(nb::dict given) : given_(std::move(given)) {}

  /// Leaves `target` alone, and returns false, if the keyword was not given.
  template <class T>
  bool take(const char* name, T& target) {
    known_.emplace_back(name);
    if (!given_.contains(name)) {
      return false;
    }
    read(name, given_[name], target);
    return true;
  }

  /// The keyword that turns an optional step on, or off with None.
  template <class Step, class T>
  void take_switch(const char* name, std::optional<Step>& step, T Step::*field) {
    std::optional<T> value;
    if (take(name, value)) {
      turn(step, value.has_value());
      if (step) {
        (*step).*field = *value;
      }
    }
  }

  /// A setting of an optional step, which must be on.
  template <class Step, class T>
  void take_setting(const char* name, std::optional<Step>& step, T Step::*field,
                    const char* switch_name) {
    T unused{};
    const bool given = take(name, step ? (*step).*field : unused);
    require(step || !given, name, " would have no effect: set ", switch_name, " too");
  }

  template <class Step>
  static void turn(std::optional<Step>& step, bool on) {
    step = on ? std::optional(step.value_or(Step{})) : std::nullopt;
  }

  void refuse_the_rest() const {
    for (const auto& item : given_) {
      const auto name = nb::cast<std::string>(item.first);
      if (std::ranges::find(known_, name) == known_.end()) {
        require(false, name, " is not an option; the options are: ", detail::joined(known_));
      }
    }
  }

 private:
  nb::dict given_;
  std::vector<std::string_view> known_;
};

/// What analysis and synthesis share.
template <class Options>
void take_frame_shape(Keywords& keywords, Options& options) {
  keywords.take("n_fft", options.n_fft);
  keywords.take("hop_length", options.hop_length);
  keywords.take("win_length", options.win_length);
  keywords.take("window", options.window);
  keywords.take("window_align", options.window_align);
  keywords.take("padding", options.padding);
}

void take_framing(Keywords& keywords, Framing& framing) {
  take_frame_shape(keywords, framing);
  keywords.take("pad_mode", framing.pad_mode);
  keywords.take("input_scale", framing.input_scale);
  keywords.take("preemphasis", framing.preemphasis);
  keywords.take("detrend", framing.detrend);
  keywords.take("frame_preemphasis", framing.frame_preemphasis);
  keywords.take("last_frame", framing.last_frame);
}

void take_filterbank(Keywords& keywords, AnalysisOptions& options) {
  if (keywords.take("filters", options.filters)) {
    options.mel.reset();
    const int bins = options.framing.n_fft / 2 + 1;
    for (const Filter& filter : options.filters) {
      require(std::ssize(filter.weights) == bins, "filters has ", filter.weights.size(),
              " columns, but n_fft=", options.framing.n_fft, " gives ", bins, " bins");
    }
  }
  keywords.take_switch("n_mels", options.mel, &MelFilters::n_mels);
  keywords.take_setting("fmin", options.mel, &MelFilters::fmin, "n_mels");
  keywords.take_setting("fmax", options.mel, &MelFilters::fmax, "n_mels");
  keywords.take_setting("mel_scale", options.mel, &MelFilters::scale, "n_mels");
  keywords.take_setting("mel_norm", options.mel, &MelFilters::norm, "n_mels");
}

void take_logarithm(Keywords& keywords, std::optional<Logarithm>& log) {
  keywords.take_switch("log_base", log, &Logarithm::base);
  keywords.take_setting("log_multiplier", log, &Logarithm::multiplier, "log_base");
  keywords.take_setting("log_epsilon", log, &Logarithm::epsilon, "log_base");
  keywords.take_setting("log_floor", log, &Logarithm::floor, "log_base");
  keywords.take_setting("log_top", log, &Logarithm::top, "log_base");
  keywords.take_setting("log_shift", log, &Logarithm::shift, "log_base");
  keywords.take_setting("log_divisor", log, &Logarithm::divisor, "log_base");
}

void take_cepstrum(Keywords& keywords, std::optional<Cepstrum>& cepstrum) {
  keywords.take_switch("n_mfcc", cepstrum, &Cepstrum::n_mfcc);
  keywords.take_setting("orthonormal", cepstrum, &Cepstrum::orthonormal, "n_mfcc");
  keywords.take_setting("lifter", cepstrum, &Cepstrum::lifter, "n_mfcc");
}

void take_standardization(Keywords& keywords, std::optional<Standardization>& step) {
  if (bool on = false; keywords.take("standardize", on)) {
    Keywords::turn(step, on);
  }
  using Step = Standardization;
  keywords.take_setting("ddof", step, &Step::ddof, "standardize");
  keywords.take_setting("variance_epsilon", step, &Step::variance_epsilon, "standardize");
  keywords.take_setting("deviation_epsilon", step, &Step::deviation_epsilon, "standardize");
}

}  // namespace

AnalysisOptions analysis_options(AnalysisOptions base, const nb::dict& given) {
  Keywords keywords(given);
  keywords.take("sr", base.sr);
  take_framing(keywords, base.framing);
  keywords.take("spectrum", base.spectrum);
  keywords.take("power", base.power);
  keywords.take("power_epsilon", base.power_epsilon);
  take_filterbank(keywords, base);
  take_logarithm(keywords, base.log);
  take_cepstrum(keywords, base.cepstrum);
  take_standardization(keywords, base.standardize);
  keywords.take("fixed_frames", base.fixed_frames);
  keywords.take("layout", base.layout);
  keywords.refuse_the_rest();
  return base;
}

BandOptions band_options(const nb::dict& given) {
  Keywords keywords(given);
  BandOptions options;
  keywords.take("sr", options.sr);
  keywords.take("edges", options.edges);
  keywords.take("measure", options.measure);
  keywords.take("floor_db", options.floor_db);
  take_framing(keywords, options.framing);
  keywords.refuse_the_rest();
  return options;
}

SynthesisOptions synthesis_options(const nb::dict& given) {
  Keywords keywords(given);
  SynthesisOptions options;
  take_frame_shape(keywords, options);
  keywords.refuse_the_rest();
  return options;
}

WelchOptions welch_options(const nb::dict& given) {
  Keywords keywords(given);
  WelchOptions options;
  keywords.take("fs", options.fs);
  keywords.take("window", options.window);
  keywords.take("nperseg", options.nperseg);
  keywords.take("noverlap", options.noverlap);
  keywords.take("nfft", options.nfft);
  keywords.take("detrend", options.detrend);
  keywords.take("scaling", options.scaling);
  keywords.refuse_the_rest();
  return options;
}

PeakOptions peak_options(const nb::dict& given) {
  Keywords keywords(given);
  PeakOptions options;
  keywords.take("mode", options.mode);
  keywords.take("interpolate", options.interpolate);
  keywords.refuse_the_rest();
  return options;
}

Col2ImOptions col2im_options(const nb::dict& given) {
  Keywords keywords(given);
  Col2ImOptions options;
  keywords.take("kernel_size", options.kernel_size);
  keywords.take("stride", options.stride);
  keywords.take("padding_left", options.padding_left);
  keywords.take("padding_right", options.padding_right);
  keywords.take("output_padding", options.output_padding);
  keywords.take("dilation", options.dilation);
  keywords.refuse_the_rest();
  return options;
}

DecibelOptions decibel_options(const nb::dict& given) {
  Keywords keywords(given);
  DecibelOptions options;
  keywords.take("multiplier", options.multiplier);
  keywords.take("ref", options.ref);
  keywords.take("amin", options.amin);
  keywords.take("top_db", options.top_db);
  keywords.take("absolute", options.absolute);
  keywords.refuse_the_rest();
  return options;
}

}  // namespace hopsize::python
