#pragma once

// docs/operations.md in float64, step by step and with no care for speed. It takes the public
// options, and shares no code with the library.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hopsize/hopsize.hpp"
#include "support/array.hpp"

namespace hopsize::test::reference {

/// The DFT of any size, by a chirp convolution over radix-2 transforms.
class Dft {
 public:
  explicit Dft(int size);

  /// The size/2 + 1 bins of a real frame.
  [[nodiscard]] std::vector<Complex> forward(const Samples& frame) const;
  [[nodiscard]] Samples inverse(std::span<const Complex> bins) const;

 private:
  [[nodiscard]] std::vector<Complex> transform(std::vector<Complex> values) const;
  void radix_two(std::vector<Complex>& values) const;

  int size_;
  std::vector<Complex> roots_;
  std::vector<Complex> chirp_;
  std::vector<Complex> response_;
};

// The steps. A Table holds one frame in each row.

Samples window(const Window& window, int length);
/// As numpy.pad.
Samples padded(const Samples& clip, std::int64_t left, std::int64_t right, PadMode mode);
Samples preemphasized(const Samples& clip, double coefficient, double before_first = 0);
Samples detrended(Samples frame, Detrend detrend);
/// Windowed, n_fft values each, with the last one that LastFrame would take away.
Table frames(const Samples& clip, const Framing& framing);
/// (|X|^2 + epsilon)^(power / 2).
Table powers(const Table& frames, double power = 2, double epsilon = 0);
/// One mel in each row.
Table mel_matrix(const MelFilters& mel, double sr, int n_fft);
Table filtered(const Table& frames, const Table& matrix);
Table standardized(Table frames, const Standardization& how);

// The operations, with the shapes that the library gives them.

Array analyze(const AnalysisOptions& options, const Array& signal,
              std::span<const std::int64_t> lengths = {}, std::optional<std::int64_t> pad_to = {});
/// Those that `features` knows. The Python tests hold the others to their makers' own code.
std::vector<std::string> stated_presets();
/// From the table of presets, without `hopsize::preset`.
Array features(const std::string& preset, const Samples& clip);
Array band_levels(const BandOptions& options, const Array& signal);
Array synthesize(const SynthesisOptions& options, const Array& spectra,
                 std::optional<std::int64_t> length = {});
/// The segments' spectra, {clips, frames, bins}.
Array welch_spectra(const WelchOptions& options, const Array& signal);
Array welch_of_spectra(const WelchOptions& options, const Array& spectra);
Array welch(const WelchOptions& options, const Array& signal);
/// {2, clips, k}: the frequencies, then the powers.
Array peaks(const Array& psd, double bin_hertz, std::int64_t k, const PeakOptions& options);
Array col2im(const Col2ImOptions& options, const Array& columns);
Array decibels(const DecibelOptions& options, const Array& values, bool is_complex = false);

}  // namespace hopsize::test::reference
