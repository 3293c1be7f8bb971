#pragma once

// The public enums as text, for Python, the command line and error messages.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/message.hpp"
#include "hopsize/hopsize.hpp"

namespace hopsize::detail {

template <class... Names>
constexpr std::array<std::string_view, sizeof...(Names)> name_list(const Names&... names) {
  return {names...};
}

/// An enum's names, in the order of its enumerators.
template <class Enum>
inline constexpr auto kNames = nullptr;

template <>
inline constexpr auto kNames<DataType> = name_list("float32", "float64", "float16", "bfloat16",
                                                   "int16", "complex64", "complex128");
template <>
inline constexpr auto kNames<Memory> = name_list("host", "device");
template <>
inline constexpr auto kNames<WindowShape> =
    name_list("hann", "hamming", "blackman", "boxcar", "povey", "kaiser", "barthann", "bartlett",
              "blackmanharris", "bohman", "chebwin", "cosine", "dpss", "exponential", "flattop",
              "gaussian", "general_cosine", "general_gaussian", "general_hamming",
              "kaiser_bessel_derived", "lanczos", "nuttall", "parzen", "taylor", "triang", "tukey");
template <>
inline constexpr auto kNames<WindowAlign> = name_list("center", "left");
template <>
inline constexpr auto kNames<Padding> = name_list("center", "none", "same", "kaldi_snip",
                                                  "kaldi_center", "left");
template <>
inline constexpr auto kNames<PadMode> = name_list("constant", "reflect", "edge", "symmetric");
template <>
inline constexpr auto kNames<Detrend> = name_list("none", "constant", "linear");
template <>
inline constexpr auto kNames<LastFrame> = name_list("keep", "drop", "zero");
template <>
inline constexpr auto kNames<ResampleFilter> = name_list("soxr_hq", "sinc_interp_hann",
                                                         "sinc_interp_kaiser");
template <>
inline constexpr auto kNames<Spectrum> = name_list("none", "complex", "power", "phasor");
template <>
inline constexpr auto kNames<MelScale> = name_list("slaney", "htk", "kaldi");
template <>
inline constexpr auto kNames<MelNorm> = name_list("slaney", "none");
template <>
inline constexpr auto kNames<LogBase> = name_list("e", "ten");
template <>
inline constexpr auto kNames<Layout> = name_list("frames_first", "frames_last");
template <>
inline constexpr auto kNames<BandMeasure> = name_list("dbfs", "magnitude", "magnitude_db");
template <>
inline constexpr auto kNames<ContrastScale> = name_list("db", "linear", "parts");
template <>
inline constexpr auto kNames<MagnitudeScale> = name_list("linear", "log");
template <>
inline constexpr auto kNames<Scaling> = name_list("density", "spectrum", "raw");
template <>
inline constexpr auto kNames<Estimate> = name_list("psd", "csd", "coherence", "matrix");
template <>
inline constexpr auto kNames<Sides> = name_list("one", "two", "centered");
template <>
inline constexpr auto kNames<Average> = name_list("mean", "median");
template <>
inline constexpr auto kNames<FftNorm> = name_list("backward", "ortho", "forward");
template <>
inline constexpr auto kNames<PeakMode> = name_list("maxima", "bins");

/// "hann, hamming, blackman".
template <class Names>
std::string joined(const Names& names) {
  std::string text;
  for (const auto& name : names) {
    text.append(text.empty() ? "" : ", ").append(name);
  }
  return text;
}

/// False for a number cast to the enum that is none of its enumerators.
template <class Enum>
constexpr bool is_known(Enum value) {
  return static_cast<std::size_t>(value) < kNames<Enum>.size();
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return is_known(value) ? kNames<Enum>[static_cast<std::size_t>(value)] : "unknown";
}

/// `option` is what the user calls the setting, such as "pad_mode".
template <class Enum>
Enum from_name(std::string_view name, std::string_view option) {
  const auto found = std::ranges::find(kNames<Enum>, name);
  if (found == kNames<Enum>.end()) {
    throw std::invalid_argument(
        message(option, "=\"", name, "\" must be one of: ", joined(kNames<Enum>)));
  }
  return static_cast<Enum>(found - kNames<Enum>.begin());
}

/// "hann", "hann_periodic" or "hann_symmetric", or the same with one of SciPy's other names.
std::optional<Window> window_named(std::string_view name);

constexpr bool takes_beta(WindowShape shape) {
  return shape == WindowShape::kaiser || shape == WindowShape::kaiser_bessel_derived;
}

template <class Enum>
void require_known(Enum value, std::string_view option) {
  if (!is_known(value)) {
    throw std::invalid_argument(
        message(option, "=", static_cast<int>(value), " must be one of: ", joined(kNames<Enum>)));
  }
}

}  // namespace hopsize::detail
