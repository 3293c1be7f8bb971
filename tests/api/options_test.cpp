// What plans accept, what they refuse, and the words that they use.

#include <gmock/gmock.h>

#include <climits>
#include <cmath>

#include "hopsize/hopsize.hpp"
#include "plan/names.hpp"
#include "support/refusal.hpp"

namespace hopsize::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr double kNan = NAN;
constexpr double kInfinity = HUGE_VAL;

/// Whichever enum it becomes, it is none of its enumerators.
struct Stray {
  template <class Enum>
  operator Enum() const {
    return static_cast<Enum>(99);
  }
};

/// A change to good options, and part of the message that it must bring.
template <class Options>
struct Spoiler {
  void (*spoil)(Options&);
  const char* text;
};

template <class Options, class Use>
void expect_refusals(const Options& good, const Use& use,
                     std::initializer_list<Spoiler<Options>> spoilers) {
  use(good);
  for (const auto& [spoil, text] : spoilers) {
    Options options = good;
    spoil(options);
    EXPECT_TRUE(refused([&] { use(options); }, text));
  }
}

template <class Plan>
constexpr auto kConstruct = [](const auto& options) { const Plan plan(options); };

#define SPOIL(change) [](auto& o) { change; }

TEST(Options, BadFramingIsRefused) {
  expect_refusals<Framing>(
      {.n_fft = 64}, [](const Framing& framing) { const Analysis plan({.framing = framing}); },
      {{SPOIL(o.n_fft = 1), "n_fft=1 must be from 2 to 1048576"},
       {SPOIL(o.n_fft = 1048577), "n_fft=1048577"},
       {SPOIL(o.n_fft = INT_MAX), "n_fft=2147483647"},
       {SPOIL(o.hop_length = 0), "hop_length=0"},
       {SPOIL(o.hop_length = INT_MAX), "hop_length=2147483647"},
       {SPOIL(o.win_length = 65), "win_length=65 must be from 1 to n_fft=64"},
       {SPOIL(o.win_length = INT_MIN), "win_length=-2147483648"},
       {SPOIL(o.window.shape = Stray()), "window=99 must be one of: hann, hamming"},
       {SPOIL(o.window.beta = kNan), "beta=nan"},
       {SPOIL(o.window.beta = 1000), "beta=1000"},
       {SPOIL(o.window.values.resize(63)), "63 values"},
       {SPOIL(o.window.values.resize(64, kInfinity)), "window value=inf"},
       {SPOIL(o.window_align = Stray()), "window_align=99"},
       {SPOIL(o.input_scale = kNan), "input_scale=nan"},
       {SPOIL(o.preemphasis = kInfinity), "preemphasis=inf"},
       {SPOIL(o.frame_preemphasis = 1e300), "frame_preemphasis=1e+300"},
       {SPOIL(o.padding = Stray()), "padding=99"},
       {SPOIL(o.padding = Padding::same; o.hop_length = 65), "hop_length=65 must be at most n_fft"},
       {SPOIL(o.pad_mode = Stray()), "pad_mode=99"},
       {SPOIL(o.detrend = Stray()), "detrend=99"},
       {SPOIL(o.last_frame = Stray()), "last_frame=99"}});
}

TEST(Options, BadPipelinesAreRefused) {
  expect_refusals<AnalysisOptions>(
      preset("nemo-80"), kConstruct<Analysis>,
      {{SPOIL(o.sr = 0), "sr=0 must be positive"},
       {SPOIL(o.sr = kNan), "sr=nan"},
       {SPOIL(o.spectrum = Stray()), "spectrum=99"},
       {SPOIL(o.spectrum = Spectrum::complex), R"(must be "power" for the step "mel")"},
       {SPOIL(o.power = -1), "power=-1"},
       {SPOIL(o.power_epsilon = -1), "power_epsilon=-1"},
       {SPOIL(o.mel->n_mels = 0), "n_mels=0"},
       {SPOIL(o.mel->n_mels = INT_MAX), "n_mels=2147483647"},
       {SPOIL(o.mel->fmin = -1), "fmin=-1"},
       {SPOIL(o.mel->fmin = 8000), "fmin=8000 must be below fmax=8000"},
       {SPOIL(o.mel->fmin = 8000 - 1e-11), "further apart"},
       {SPOIL(o.mel->fmax = kInfinity), "fmax=inf"},
       {SPOIL(o.mel->scale = Stray()), "scale=99"},
       {SPOIL(o.mel->norm = Stray()), "norm=99"},
       {SPOIL(o.filters.resize(1)), "mel and filters"},
       {SPOIL(o.mel.reset(); o.filters.push_back({257, {1}})), "within the 257 bins"},
       {SPOIL(o.mel.reset(); o.filters.push_back({-1, {1}})), "first_bin=-1"},
       {SPOIL(o.mel.reset(); o.filters.push_back({INT_MAX, {1}})), "first_bin=2147483647"},
       {SPOIL(o.mel.reset(); o.filters.push_back({0, {kNan}})), "weight=nan"},
       {SPOIL(o.mel.reset(); o.filters.resize(65537)), "65537 filters"},
       {SPOIL(o.log->base = Stray()), "base=99"},
       {SPOIL(o.log->multiplier = 0), "multiplier=0"},
       {SPOIL(o.log->epsilon = -1), "epsilon=-1"},
       {SPOIL(o.log->floor = kNan), "floor=nan"},
       {SPOIL(o.log->shift = kInfinity), "shift=inf"},
       {SPOIL(o.log->divisor = 0), "divisor=0"},
       {SPOIL(o.log->divisor = 1e-300), "divisor=1e+300"},
       {SPOIL(o.log->top = 8), "must not both be set"},
       {SPOIL(o.standardize.reset(); o.log->top = -1), "=-1 must not be negative"},
       {SPOIL(o.cepstrum.emplace().n_mfcc = 81), "n_mfcc=81"},
       {SPOIL(o.cepstrum.emplace().lifter = -2), "lifter=-2"},
       {SPOIL(o.mel.reset(); o.framing.n_fft = 65536; o.cepstrum.emplace().n_mfcc = 30000),
        "n_mfcc=30000 times 32769 bands"},
       {SPOIL(o.standardize->ddof = 2), "ddof=2"},
       {SPOIL(o.standardize->variance_epsilon = kNan), "variance_epsilon=nan"},
       {SPOIL(o.standardize->deviation_epsilon = 0), "a constant row stays finite"},
       {SPOIL(o.fixed_frames = 0), "fixed_frames=0"},
       {SPOIL(o.layout = Stray()), "layout=99"}});
}

TEST(Options, BadBandsAreRefused) {
  expect_refusals<BandOptions>(
      {.sr = 44100}, [](const BandOptions& options) { band_levels(options); },
      {{SPOIL(o.edges.resize(1)), "edges has 1 values"},
       {SPOIL(o.edges[0] = -1), "edge=-1"},
       {SPOIL(o.edges[1] = kNan), "edge=nan"},
       {SPOIL(o.edges[1] = 2000), "2000 follows 2000"},
       {SPOIL(o.edges[1] = 20), "from 0 to 20 Hz holds no bin at n_fft=1024"},
       {SPOIL(o.edges[1] = 20), "n_fft=2205 or more"},
       {SPOIL(o.edges[1] = 0.01), "the limit is 1048576"},
       {SPOIL(o.sr = 4000), "must start below sr/2 = 2000 Hz"},
       {SPOIL(o.measure = Stray()), "measure=99"},
       {SPOIL(o.floor_db = -kInfinity), "floor_db=-inf"},
       {SPOIL(o.framing.window.values.resize(1024)), "all zeros"}});
  EXPECT_NO_THROW(band_levels({.sr = 44100, .edges = {0, 20}, .framing = {.n_fft = 2205}}));
}

TEST(Options, ABandHoldsItsUpperEdgeButNotItsLower) {
  const AnalysisOptions options = band_levels({.sr = 16,
                                               .edges = {0, 2, 5.5, 99},
                                               .measure = BandMeasure::magnitude,
                                               .framing = {.n_fft = 16}});
  std::vector<std::pair<int, int>> bins;
  bins.reserve(options.filters.size());
  for (const Filter& filter : options.filters) {
    bins.emplace_back(filter.first_bin, filter.weights.size());
  }
  EXPECT_EQ(bins, (decltype(bins){{1, 2}, {3, 3}, {6, 3}}));
}

TEST(Options, AnInverseThatLosesSamplesIsRefused) {
  expect_refusals<SynthesisOptions>(
      {.n_fft = 512}, kConstruct<Synthesis>,
      {{SPOIL(o.hop_length = 600), "hop_length=600 with the hann window of win_length=512"},
       {SPOIL(o.hop_length = 1 << 24), "cannot be inverted"},
       {SPOIL(o.hop_length = 300; o.win_length = 256), "win_length=256 cannot be inverted"},
       {SPOIL(o.hop_length = 512), "vanish"},
       {SPOIL(o.window.values.resize(512)), "the given window"},
       {SPOIL(o.padding = Padding::kaldi_snip), R"(padding="kaldi_snip")"},
       {SPOIL(o.n_fft = 0), "n_fft=0"}});
}

TEST(Options, BadWelchOptionsAreRefused) {
  expect_refusals<WelchOptions>({}, kConstruct<Welch>,
                                {{SPOIL(o.fs = 0), "fs=0"},
                                 {SPOIL(o.fs = kInfinity), "fs=inf"},
                                 {SPOIL(o.nperseg = 1), "nperseg=1"},
                                 {SPOIL(o.nperseg = 1 << 21), "nperseg=2097152"},
                                 {SPOIL(o.nfft = 255), "nfft=255 must be at least nperseg=256"},
                                 {SPOIL(o.nfft = INT_MAX), "nfft=2147483647"},
                                 {SPOIL(o.noverlap = 256), "less than nperseg=256"},
                                 {SPOIL(o.noverlap = INT_MIN), "noverlap=-2147483648"},
                                 {SPOIL(o.window.values.resize(256)), "divides by 0"},
                                 {SPOIL(o.detrend = Stray()), "detrend=99"},
                                 {SPOIL(o.scaling = Stray()), "scaling=99"}});
}

TEST(Options, BadCol2ImOptionsAreRefused) {
  expect_refusals<Col2ImOptions>({.kernel_size = 4, .stride = 2}, kConstruct<Col2Im>,
                                 {{SPOIL(o.kernel_size = 0), "kernel_size=0"},
                                  {SPOIL(o.stride = -1), "stride=-1"},
                                  {SPOIL(o.dilation = 0), "dilation=0"},
                                  {SPOIL(o.dilation = 1 << 24), "times dilation=16777216"},
                                  {SPOIL(o.padding_left = -1), "padding_left=-1"},
                                  {SPOIL(o.padding_right = INT_MAX), "padding_right=2147483647"},
                                  {SPOIL(o.output_padding = 2), "output_padding=2"}});
}

TEST(Options, BadDecibelOptionsAreRefused) {
  expect_refusals<DecibelOptions>(
      {},
      [](const DecibelOptions& options) {
        to_decibels({.shape = {1, 0, 0}}, {.shape = {1, 0, 0}}, options);
      },
      {{SPOIL(o.multiplier = 0), "multiplier=0"},
       {SPOIL(o.ref = kNan), "ref=nan"},
       {SPOIL(o.amin = 0), "amin=0"},
       {SPOIL(o.top_db = -1), "top_db=-1"}});
}

TEST(Options, EmptyMelsGiveOneWarningWithTheRemedy) {
  AnalysisOptions options = preset("whisper-128");
  options.mel->scale = MelScale::htk;
  EXPECT_THAT(Analysis(options).warnings(),
              ElementsAre(AllOf(HasSubstr("4 of the 128"), HasSubstr("fewer n_mels"))));
}

TEST(Options, NoPresetWarns) {
  EXPECT_EQ(presets().size(), 25);
  for (const std::string& name : presets()) {
    EXPECT_TRUE(Analysis(preset(name)).warnings().empty()) << name;
  }
}

TEST(Options, ABadNameListsTheGoodOnes) {
  EXPECT_TRUE(refused([] { preset("whisper"); }, R"("whisper" must be one of: whisper-80, )"));
  EXPECT_TRUE(refused([] { detail::from_name<PadMode>("wrap", "pad_mode"); },
                      R"(pad_mode="wrap" must be one of: constant, reflect, edge, symmetric)"));
  EXPECT_EQ(detail::from_name<BandMeasure>("magnitude_db", "measure"), BandMeasure::magnitude_db);
  EXPECT_EQ(detail::name_of(DataType::bfloat16), "bfloat16");
}

TEST(Options, WelchNamesItsFrequencies) {
  EXPECT_THAT(Welch({.fs = 10, .nperseg = 4, .nfft = 5}).frequencies(), ElementsAre(0, 2, 4));
}

}  // namespace
}  // namespace hopsize::test
