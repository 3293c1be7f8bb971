// One row for each option. Its type and its default are those of the field that it names.

#include "plan/keywords.hpp"

#include "plan/along_frames.hpp"
#include "plan/keyword_table.hpp"
#include "plan/recipes.hpp"

namespace hopsize::detail {
namespace {

void window_rows(KeywordTable& table, Window& window) {
  table.row("window", window, "Periodic, unless its name ends in _symmetric; or its values");
  table.row("kaiser_beta", window.beta, "The Kaiser window's parameter");
  table.row("window_parameters", window.parameters, "Those of another window, in SciPy's order");
}

/// What analysis and synthesis share.
void frame_shape_rows(KeywordTable& table, auto& options) {
  table.heading("Frames");
  table.row("n_fft", options.n_fft, "The transform's size, 2 to 1048576");
  table.row("hop_length", options.hop_length, "From frame to frame; none is a quarter window");
  table.row("win_length", options.win_length, "The window's length; none is n_fft");
  window_rows(table, options.window);
  table.row("window_align", options.window_align, "Where a short window sits");
  table.row("padding", options.padding, "Where the frames lie in a clip");
}

void rows(KeywordTable& table, Framing& framing) {
  frame_shape_rows(table, framing);
  table.row("pad_mode", framing.pad_mode, "What the padding holds");
  table.row("pad_left", framing.pad_left, "Added to the padding before a clip; may be negative");
  table.row("pad_right", framing.pad_right, "The same after it");
  table.row("pad_end", framing.pad_end, "Zeros that extend each clip, before any padding");
  table.row("min_length", framing.min_length, "More zeros, up to this many samples");
  table.row("length_multiple", framing.length_multiple, "More zeros, up to a multiple of this");
  table.row("input_scale", framing.input_scale, "Multiplies the samples");
  table.row("preemphasis", framing.preemphasis, "Filters the clip: y[n] - X y[n-1]");
  table.row("detrend", framing.detrend, "What is removed from each frame");
  table.row("frame_preemphasis", framing.frame_preemphasis, "Filters each frame, as Kaldi does");
  table.row("last_frame", framing.last_frame, "What becomes of the last frame");
}

void filter_rows(KeywordTable& table, AnalysisOptions& options) {
  table.heading("Filters");
  if (table.row("filters", options.filters, "In place of mels: a row of weights for each band")) {
    options.mel.reset();
    const int bins = options.framing.n_fft / 2 + 1;
    for (const Filter& filter : options.filters) {
      require(std::ssize(filter.weights) == bins, "filters has ", filter.weights.size(),
              " columns, but n_fft=", options.framing.n_fft, " gives ", bins, " bins");
    }
  }
  const auto mel = table.step("n_mels", options.mel, &MelFilters::n_mels, "How many mel filters");
  mel("fmin", &MelFilters::fmin, "Where they start, in hertz");
  mel("fmax", &MelFilters::fmax, "Where they end; none is half the rate");
  mel("mel_scale", &MelFilters::scale, "How they are spaced");
  mel("mel_norm", &MelFilters::norm, "Equal areas, or peaks of 1");
  mel("mel_norm_order", &MelFilters::norm_order, "In place of that: the p of a p-norm of 1");
  mel("allow_empty", &MelFilters::allow_empty, "No warning about filters that cover no bin");
}

void note_rows(KeywordTable& table, AnalysisOptions& options) {
  table.heading("Notes");
  table.row("tuning", options.tuning, "How far they lie above A440's, in bins or classes");
  const auto bins = table.step("n_bins", options.constant_q, &ConstantQ::n_bins,
                               "How many bins a constant-Q transform has");
  bins("bins_per_octave", &ConstantQ::bins_per_octave, "How many of them an octave has");
  bins("cqt_fmin", &ConstantQ::fmin, "The lowest, in hertz");
  bins("filter_scale", &ConstantQ::filter_scale, "Multiplies each filter's length");
  bins("filter_norm", &ConstantQ::norm, "The order of the norm that each filter has 1 in");
  bins("sparsity", &ConstantQ::sparsity, "The share of each filter that is left out");
  bins("cqt_scale", &ConstantQ::scale, "Divide by the root of each filter's length");
  const auto chroma =
      table.step("n_chroma", options.chroma, &Chroma::n_chroma, "How many pitch classes");
  chroma("chroma_norm", &Chroma::norm, "The order of the norm that each frame has 1 in");
  chroma("chroma_threshold", &Chroma::threshold, "Classes below this become zero first");
  chroma("base_c", &Chroma::base_c, "Start the classes at C, in place of A");
  chroma("ctroct", &Chroma::ctroct, "The octave above A0 whose Fourier bins weigh most");
  chroma("octwidth", &Chroma::octwidth, "The deviation of that weighting, in octaves");
  chroma("chroma_window", &Chroma::window, "What constant-Q bins are first convolved with");
}

void rows(KeywordTable& table, TuningOptions& options) {
  table.heading("Tuning");
  table.row("sr", options.sr, "The sample rate, in hertz");
  table.row("power", options.power, "2 for power, 1 for magnitude");
  table.row("resolution", options.resolution, "The step of the result, in bins");
  table.row("bins_per_octave", options.bins_per_octave, "How many of them an octave has");
  table.row("fmin", options.fmin, "Where peaks start to count, in hertz");
  table.row("fmax", options.fmax, "Where they stop");
  table.row("threshold", options.threshold, "The share of its frame's maximum that a peak exceeds");
  table.row("ref", options.ref, "In place of that: the height that it exceeds");
  rows(table, options.framing);
}

void rows(KeywordTable& table, Descriptors& own) {
  table.heading("Descriptors");
  table.row("rms", own.rms, "The root mean square of a frame's samples");
  table.row("zero_crossing_rate", own.zero_crossing_rate, "The share of them that change sign");
  table.row("spectral_centroid", own.spectral_centroid, "The mean frequency");
  table.row("spectral_bandwidth", own.spectral_bandwidth, "The spread about it");
  table.row("spectral_rolloff", own.spectral_rolloff,
            "The frequency that most magnitude lies below");
  table.row("spectral_flatness", own.spectral_flatness, "The geometric mean over the arithmetic");
  table.row("spectral_contrast", own.spectral_contrast, "Each octave's peak against its valley");
  table.row("crossing_threshold", own.crossing_threshold, "Samples this near to 0 are positive");
  table.row("bandwidth_power", own.bandwidth_power, "The order of the spread");
  table.row("bandwidth_norm", own.bandwidth_norm, "Divide it by the sum of the magnitudes");
  table.row("roll_percent", own.roll_percent, "The roll-off's share of that sum");
  table.row("flatness_floor", own.flatness_floor, "The least value in the flatness's means");
  table.row("flatness_power", own.flatness_power, "The exponent of the magnitudes there");
  table.row("contrast_fmin", own.contrast_fmin, "Where the contrast's first octave starts");
  table.row("contrast_bands", own.contrast_bands, "How many octaves");
  table.row("contrast_quantile", own.contrast_quantile, "The share of one that is its peak");
  table.row("contrast_scale", own.contrast_scale, "Their ratio, their difference, or both parts");
  table.row("frequencies", own.frequencies, "Of the bins, in place of the transform's");
}

void rows(KeywordTable& table, AnalysisOptions& options) {
  table.heading("Signal");
  table.row("sr", options.sr, "The sample rate, in hertz");
  table.row("input_sr", options.input_sr, "The signal's own rate, if it is to be resampled");
  table.row("res_type", options.res_type, "The filter for that");
  table.row("dither", options.dither.deviation, "The deviation of noise added after input_scale");
  table.row("seed", options.dither.seed, "Of that noise");
  rows(table, options.framing);

  table.heading("Spectrum");
  table.row("spectrum", options.spectrum, "What is taken from each frame");
  table.row("power", options.power, "2 for power, 1 for magnitude");
  table.row("power_epsilon", options.power_epsilon, "Added to the squared magnitude");
  table.row("power_floor", options.power_floor, "The least value of that sum");
  filter_rows(table, options);
  rows(table, options.descriptors);
  note_rows(table, options);

  table.heading("Logarithm");
  const auto log = table.step("log_base", options.log, &Logarithm::base, "Takes a logarithm");
  log("log_multiplier", &Logarithm::multiplier, "Multiplies it");
  log("log_epsilon", &Logarithm::epsilon, "Added to its argument");
  log("log_floor", &Logarithm::floor, "Its least argument");
  log("log_top", &Logarithm::top, "The range kept below the clip's maximum");
  log("log_shift", &Logarithm::shift, "Added after that");
  log("log_divisor", &Logarithm::divisor, "Divides the sum");

  table.heading("Cepstrum");
  const auto dct = table.step("n_mfcc", options.cepstrum, &Cepstrum::n_mfcc, "The DCT's terms");
  dct("dct_type", &Cepstrum::dct_type, "The DCT's type, 1 to 4");
  dct("orthonormal", &Cepstrum::orthonormal, "Normalize the DCT");
  dct("lifter", &Cepstrum::lifter, "The lifter's length; 0 leaves it out");
  dct("lifter_offset", &Cepstrum::lifter_offset, "Its first term; none follows the mel scale");

  table.heading("Mean and variance");
  const auto moments = table.step("standardize", options.standardize, "Each row, over its clip");
  moments("ddof", &Standardization::ddof, "The variance divides by the frames less this");
  moments("variance_epsilon", &Standardization::variance_epsilon, "Added to the variance");
  moments("deviation_epsilon", &Standardization::deviation_epsilon, "Added to its root");
  table.row("mean", options.mean, "In place of that: subtracted from each frame");
  table.row("scale", options.scale, "Multiplies the difference");

  table.heading("Result");
  const auto deltas = table.step("deltas", options.deltas, &Deltas::order, "Orders to append");
  deltas("delta_window", &Deltas::window, "The frames on each side that a delta is fitted to");
  const auto stack = table.step("stack", options.stack, &Stacking::frames, "Frames side by side");
  stack("stack_stride", &Stacking::stride, "From one stack to the next; none is stack");
  table.row("fixed_frames", options.fixed_frames, "Cuts or extends it to this many frames");
  table.row("layout", options.layout, "The order of its last two axes");
}

void rows(KeywordTable& table, MfccOptions& options) {
  rows(table, options.analysis);
  table.heading("Decibels");
  table.row("ref", options.ref, "The power that reads 0 dB");
  table.row("top_db", options.top_db, "The range kept below the loudest mel");
}

void rows(KeywordTable& table, BandOptions& options) {
  table.heading("Bands");
  table.row("sr", options.sr, "The sample rate, in hertz");
  table.row("edges", options.edges, "The bands' bounds, in hertz");
  table.row("measure", options.measure, "A band's level");
  table.row("floor_db", options.floor_db, "What silence reads");
  rows(table, options.framing);
}

void rows(KeywordTable& table, ResampleOptions& options) {
  table.heading("Resampling");
  table.row("orig_sr", options.orig_sr, "The signal's rate, in hertz");
  table.row("target_sr", options.target_sr, "The result's");
  table.row("res_type", options.res_type, "The filter");
  table.row("lowpass_filter_width", options.lowpass_filter_width,
            "A sinc_interp filter's zero crossings on each side");
  table.row("rolloff", options.rolloff, "Its cut-off, as a share of the lower Nyquist frequency");
  table.row("beta", options.beta, "Its Kaiser window's parameter");
  table.row("scale", options.scale, "Keep the energy, in place of the amplitude");
}

void rows(KeywordTable& table, SynthesisOptions& options) { frame_shape_rows(table, options); }

void rows(KeywordTable& table, GriffinLimOptions& options) {
  rows(table, options.synthesis);
  table.heading("Griffin-Lim");
  table.row("pad_mode", options.pad_mode, "What the forward transform's padding holds");
  table.row("n_iter", options.n_iter, "How many rounds");
  table.row("momentum", options.momentum, "0 is the original algorithm");
}

void rows(KeywordTable& table, DeltaOptions& options) {
  table.row("values", options.values, "In a frame");
  table.row("width", options.width, "The frames that a polynomial is fitted to");
  table.row("order", options.order, "Of that, and of the derivative");
}

void rows(KeywordTable& table, FluxOptions& options) {
  table.row("values", options.values, "In a frame");
  table.row("lag", options.lag, "The frames between the two that are compared");
  table.row("max_size", options.max_size, "The earlier one's values that a maximum spans");
  table.row("delay", options.delay, "Of the result, in frames");
}

void rows(KeywordTable& table, PcenOptions& options) {
  table.row("values", options.values, "In a frame");
  table.row("b", options.b, "A frame's weight in the running mean");
  table.row("gain", options.gain, "The exponent of that mean");
  table.row("eps", options.eps, "Added to it first");
  table.row("bias", options.bias, "Added before compression");
  table.row("power", options.power, "The compression's exponent");
}

void rows(KeywordTable& table, WelchOptions& options) {
  table.heading("Segments");
  table.row("fs", options.fs, "The sample rate, in hertz");
  window_rows(table, options.window);
  table.row("nperseg", options.nperseg, "A segment's length, 2 to 1048576");
  table.row("noverlap", options.noverlap, "Samples that two segments share; none is half");
  table.row("nfft", options.nfft, "The transform's size; none is nperseg");
  table.row("detrend", options.detrend, "What is removed from each segment");
  table.row("scaling", options.scaling, "The result's unit");
}

void rows(KeywordTable& table, EstimatorOptions& options) {
  rows(table, options.segments);
  table.heading("Estimate");
  table.row("estimate", options.estimate, "Of one signal, of two, or of all pairs");
  table.row("iq", options.iq, "The samples are complex");
  table.row("sides", options.sides, "Which bins the result has");
  table.row("average", options.average, "How segments are combined");
  table.row("channels", options.channels, "Of a matrix");
}

void rows(KeywordTable& table, PeakOptions& options) {
  table.heading("Peaks");
  table.row("mode", options.mode, "Ranks local maxima, or every bin");
  table.row("interpolate", options.interpolate, "Refine each maximum between its bins");
}

void rows(KeywordTable& table, Col2ImOptions& options) {
  table.heading("Layer");
  table.row("kernel_size", options.kernel_size, "A column's values for one channel");
  table.row("stride", options.stride, "Samples from one column to the next");
  table.row("padding_left", options.padding_left, "Samples cut from the start");
  table.row("padding_right", options.padding_right, "Samples cut from the end");
  table.row("output_padding", options.output_padding, "Samples added at the end");
  table.row("dilation", options.dilation, "Samples from one of a column's values to the next");
}

void rows(KeywordTable& table, DecibelOptions& options) {
  table.heading("Decibels");
  table.row("multiplier", options.multiplier, "10 for powers, 20 for amplitudes");
  table.row("ref", options.ref, "What reads 0 dB; none is each clip's peak");
  table.row("amin", options.amin, "The least value");
  table.row("top_db", options.top_db, "The range kept below each clip's peak");
  table.row("absolute", options.absolute, "Drop the sign of a real value");
}

void refuse_unknown(const KeywordValues& given, const std::vector<Keyword>& keywords) {
  std::vector<std::string_view> names(keywords.size());
  std::ranges::transform(keywords, names.begin(), &Keyword::name);
  for (const auto& entry : given) {
    require(std::ranges::count(names, entry.first) > 0, entry.first,
            " is not an option; the options are: ", joined(names));
  }
}

void check_kaiser_beta(const KeywordValues& given) {
  const auto window = given.find("window");
  const auto* name = window == given.end() ? nullptr : std::get_if<std::string>(&window->second);
  const std::optional<Window> named = name != nullptr ? window_named(*name) : std::nullopt;
  require(given.contains("kaiser_beta") == (named && takes_beta(named->shape)),
          "a Kaiser window needs its parameter, kaiser_beta, and no other window has one");
}

}  // namespace

template <class Options>
std::vector<Keyword> keywords_of(Options defaults) {
  std::vector<Keyword> keywords;
  KeywordTable table(keywords);
  rows(table, defaults);
  return keywords;
}

template <class Options>
Options from_keywords(const KeywordValues& given, Options options) {
  KeywordTable table(given);
  rows(table, options);
  if (!table.took_all()) {
    refuse_unknown(given, keywords_of<Options>());
  }
  check_kaiser_beta(given);
  return options;
}

#define HOPSIZE_INSTANTIATE(Options)                  \
  template std::vector<Keyword> keywords_of(Options); \
  template Options from_keywords(const KeywordValues&, Options)
HOPSIZE_INSTANTIATE(AnalysisOptions);
HOPSIZE_INSTANTIATE(BandOptions);
HOPSIZE_INSTANTIATE(Col2ImOptions);
HOPSIZE_INSTANTIATE(DecibelOptions);
HOPSIZE_INSTANTIATE(DeltaOptions);
HOPSIZE_INSTANTIATE(EstimatorOptions);
HOPSIZE_INSTANTIATE(FluxOptions);
HOPSIZE_INSTANTIATE(Framing);
HOPSIZE_INSTANTIATE(GriffinLimOptions);
HOPSIZE_INSTANTIATE(MfccOptions);
HOPSIZE_INSTANTIATE(PcenOptions);
HOPSIZE_INSTANTIATE(PeakOptions);
HOPSIZE_INSTANTIATE(ResampleOptions);
HOPSIZE_INSTANTIATE(SynthesisOptions);
HOPSIZE_INSTANTIATE(TuningOptions);
HOPSIZE_INSTANTIATE(WelchOptions);
#undef HOPSIZE_INSTANTIATE

}  // namespace hopsize::detail
