#include "export/operations.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

#include "api/arrays.hpp"
#include "export/lengths.hpp"
#include "gpu/kernels/standardize.hpp"
#include "gpu/kernels/welch.hpp"
#include "gpu/launch/piece.hpp"
#include "plan/checks.hpp"
#include "plan/names.hpp"
#include "plan/plans.hpp"

namespace hopsize::exporting {

namespace {

using detail::InputForm;
using detail::Plan;
using detail::Reach;
using gpu::Array;
using gpu::kMaxBoundElements;
using gpu::Section;
using std::int64_t;

/// Clips that are all alike, as one piece.
class WholeClips : public gpu::Piece {
 public:
  /// `results` is for a plan that spreads.
  WholeClips(Program& program, const Plan& stages, Formula stored, Formula length,
             const Formula& results = 0, std::optional<int64_t> pad_to = {})
      : Piece(program, stages, program.kernels), program_(program) {
    for (Section& section : sections) {
      const Reach& reach = section.pass.reach;
      if (pad_to && &section == &sections[plan.framing_pass()]) {
        stored = program.named("kept_samples", min(stored, *pad_to));
        length = *pad_to;
      } else if (&section == &sections[plan.framing_pass()]) {
        length = program.named("extended_samples", plan.extension().of(length));
      }
      Formula own = section.results = reach.spreads() ? results : length;
      if (&section != sections.data() && (reach.is_one_to_one() || !reach.gathers())) {
        section.clip = (&section - 1)->clip;
        continue;
      }
      if (reach.gathers() && !reach.is_one_to_one()) {
        const Formula all = reach.natural(length, reach.fill_bias);
        own = section.results =
            reach.fixed ? *reach.fixed : program.named(name_of_results(section), all);
        if (reach.fixed || reach.fill_bias > 0) {
          own = program.named(resamples(section) ? "computed_samples" : "computed_frames",
                              min(reach.natural(length), section.results));
        }
      }
      section.clip = {stored, length, own, own};
      stored = length = section.results;
    }
    most_measured = plan.statistic_pass() ? measured().results : 0;
  }

  Array& input() { return sections.front().input; }
  Array& out() { return sections.back().out; }

  /// Adds {clips, items, values} or, if its items are contiguous, {clips, values, items}.
  Array add(const char* name, Role role, gpu::TensorType type, const Axis& items,
            const Axis& values) {
    std::vector<Axis> axes = {{"clips", clips}, items, values};
    if (type.unit_axis == 1) {
      std::swap(axes[1], axes[2]);
    }
    std::erase_if(axes, [](const Axis& axis) { return axis.name.empty(); });
    return Array::dense(program_.add_array(name, role, type.type, axes), type, items.length,
                        values.length);
  }

  /// Adds {clips, items} of one value each, or {clips, values} of one item.
  Array add_row(const char* name, Role role, DataType type, const Axis& items) {
    return add(name, role, {type, 1}, items, {"", 1});
  }
  Array add_item(const char* name, const Axis& values) {
    return add(name, Role::output, {}, {"", 1}, values);
  }

  void add_spectra(InputForm given, Layout layout, const Formula& frames) {
    form = given;
    const bool is_whole = form == InputForm::interleaved;
    const gpu::TensorType type = {is_whole ? DataType::complex64 : program_.target.input_type,
                                  layout == Layout::frames_last ? 1 : 2};
    const auto add_part = [&](const char* name) {
      return add(name, Role::input, type, {"frames", frames}, {"bins", plan.input().count});
    };
    input() = add_part(is_whole ? "spectra" : form == InputForm::split ? "real" : "magnitude");
    if (!is_whole) {
      second = add_part(form == InputForm::split ? "imaginary" : "phase");
    }
  }

 private:
  static bool resamples(const Section& section) {
    return section.pass.find<stage::Resample>() || section.pass.find<stage::ResampleBlocks>();
  }

  [[nodiscard]] const char* name_of_results(const Section& section) const {
    if (resamples(section)) {
      return "length";
    }
    const auto keeps_rate = [](const Section& later) {
      return later.pass.reach.hop * later.pass.reach.span == 1;
    };
    return std::all_of(&section + 1, &sections.back() + 1, keeps_rate) ? "frames"
                                                                       : "earlier_frames";
  }

  Program& program_;
};

void describe(Program& program, const stage::FrameShape& frame) {
  program.properties = {{"n_fft", 1. * frame.n_fft}, {"hop_length", 1. * frame.hop}};
}

/// Each filter's centre of mass, to a hundredth of a hertz.
std::vector<double> filter_frequencies(const stage::Filterbank& filterbank, double sr, int n_fft) {
  std::vector<double> hertz;
  for (const Filter& filter : filterbank.filters) {
    double mass = 0;
    double moment = 0;
    int bin = filter.first_bin;
    for (const double weight : filter.weights) {
      mass += weight;
      moment += weight * bin++;
    }
    hertz.push_back(std::round(100 * moment / mass * sr / n_fft) / 100);
  }
  return hertz;
}

/// The rows of a plain transform or of its inverse are the frames of one clip.
std::pair<Array, Array> add_rows(Program& program, const Formula& rows, int size, bool is_inverse) {
  program.properties = {{"n_fft", 1. * size}};
  const auto add = [&](bool of_bins, const char* name, Role role) {
    const DataType real = role == Role::input ? program.target.input_type : DataType::float32;
    const DataType type = of_bins ? DataType::complex64 : real;
    const Axis values = of_bins ? Axis{"bins", size / 2 + 1} : Axis{"samples", size};
    return Array{program.add_array(name, role, type, {{"rows", rows}, values}),
                 {type, of_bins ? 2 : 1},
                 0,
                 {0, of_bins ? values.length : 1, 1}};
  };
  return {add(is_inverse, is_inverse ? "spectra" : "signal", Role::input),
          add(!is_inverse, "out", Role::output)};
}

}  // namespace

void add_analysis(Program& program, const AnalysisOptions& options, std::optional<int64_t> pad_to,
                  bool takes_lengths) {
  const Plan plan = detail::make_plan(options);
  const Reach& reach = plan.passes()[plan.framing_pass()].reach;
  const int n_fft = options.framing.n_fft;
  program.warnings = plan.warnings;
  describe(program, {.n_fft = n_fft, .hop = static_cast<int>(plan.hop()), .window = {}});
  if (options.input_sr) {
    program.properties.emplace_back("input_sr", *options.input_sr);
  }
  if (const auto* filterbank = plan.find<stage::Filterbank>();
      filterbank != nullptr && !options.chroma && !options.constant_q) {
    program.properties.emplace_back("sr", options.sr);
    program.properties.emplace_back("filter_frequencies",
                                    filter_frequencies(*filterbank, options.sr, n_fft));
  }

  // The clip lengths that give at least one frame, and not too many.
  int64_t widest = reach.hop;
  for (const detail::Pass& pass : plan.passes()) {
    widest = std::max<int64_t>(widest, pass.output.count);
  }
  const int64_t most_frames = std::min(gpu::most_frames(plan), kMaxBoundElements / widest);
  detail::require_between("fixed_frames", reach.fixed.value_or(1), 1, most_frames);
  const int64_t longest =
      std::min(kMaxBoundElements, (most_frames + 1) * reach.hop - reach.bias - reach.fill_bias - 1);
  const auto first_length = [](const auto& holds) -> int64_t {
    return *std::ranges::partition_point(std::views::iota(1, 1 << 30), std::not_fn(holds));
  };
  if (pad_to) {
    detail::require_between("pad_to", *pad_to,
                            first_length([&](int length) { return plan.results(1, length) > 0; }),
                            longest);
  }
  const int64_t too_long = first_length([&](int length) {
    return plan.extent_into(plan.framing_pass(), plan.extent_of(length, {}), {}).length >
           (pad_to ? kMaxBoundElements : longest);
  });
  const Formula samples = program.ask(
      "samples", first_length([&](int length) { return plan.results(length, pad_to) > 0; }),
      std::min(too_long - 1, kMaxBoundElements));

  WholeClips piece(program, plan, samples, samples, 0, pad_to);
  Formula cells = samples;
  for (const Section& section : piece.sections) {
    const bool has_moments = section.pass.find<stage::Standardize>() != nullptr;
    const Formula rows = has_moments ? max(section.results, gpu::kMomentWords) : section.results;
    cells = max(cells, rows * section.pass.output.count);
  }
  if (takes_lengths && options.constant_q) {
    // Its lower rates then have room for all that the last frame could reach.
    cells = max(cells, samples / 2 + (reach.span + reach.hop));
  }
  piece.clips = program.ask_clips({takes_lengths ? max(cells, kClipWords) : cells});
  const detail::Values& values = plan.output();
  piece.input() =
      piece.add_row("signal", Role::input, program.target.input_type, {"samples", samples});
  piece.out() = piece.add("out", Role::output,
                          {values.is_complex ? DataType::complex64 : program.target.output_type,
                           plan.layout == Layout::frames_last ? 1 : 2},
                          {"frames", piece.sections.back().results}, {values.name, values.count});
  if (takes_lengths) {
    add_lengths(program, piece, samples, pad_to);
  }
  piece.launch();
}

void add_resample(Program& program, const ResampleOptions& options, bool takes_lengths) {
  const Plan plan = detail::make_plan(options);
  const Reach& reach = plan.passes()[0].reach;
  program.properties = {{"input_sr", options.orig_sr}, {"sr", options.target_sr}};
  const Formula samples = program.ask(
      "samples", 1, std::min(kMaxBoundElements, kMaxBoundElements * reach.hop / reach.per));
  WholeClips piece(program, plan, samples, samples);
  const Formula length = piece.sections[0].results;
  piece.clips = program.ask_clips({takes_lengths ? max(samples, kClipWords) : samples, length});
  piece.input() =
      piece.add_row("signal", Role::input, program.target.input_type, {"samples", samples});
  piece.out() = piece.add_row("out", Role::output, DataType::float32, {"samples", length});
  if (takes_lengths) {
    add_lengths(program, piece, samples, {});
  }
  piece.launch();
}

void add_rfft(Program& program, int size) {
  detail::require_between("n", size, 2, detail::kMaxFftSize);
  const Plan plan = detail::make_plan(detail::plain_transform(size, program.target.input_type));
  const Formula rows =
      program.ask("rows", 1, std::min(gpu::most_frames(plan), kMaxBoundElements / size));
  const Formula samples = program.named("samples", rows * size);
  WholeClips piece(program, plan, samples, samples);
  std::tie(piece.input(), piece.out()) = add_rows(program, rows, size, /*is_inverse=*/false);
  piece.launch();
}

void add_synthesis(Program& program, const SynthesisOptions& options, InputForm form,
                   Layout layout) {
  const Plan plan = detail::make_plan(options);
  const auto& inverse = *plan.find<stage::InverseTransform>();
  describe(program, inverse);
  const Formula frames = program.ask(
      "frames", 1, (kMaxBoundElements - inverse.n_fft) / std::max(inverse.bins(), inverse.hop));
  const Formula length =
      program.ask("length", 1, kMaxBoundElements, frames * inverse.hop + inverse.reach.bias);
  WholeClips piece(program, plan, frames, frames, length);
  piece.clips = program.ask_clips({frames * inverse.bins(), length});
  piece.add_spectra(form, layout, frames);
  piece.out() = piece.add_row("out", Role::output, DataType::float32, {"samples", length});
  piece.launch();
}

void add_irfft(Program& program, int size) {
  detail::require_between("n", size, 2, detail::kMaxFftSize);
  const Plan plan = detail::make_plan(detail::plain_inverse(size));
  const Formula rows = program.ask("rows", 1, kMaxBoundElements / size);
  WholeClips piece(program, plan, rows, rows, rows * size);
  std::tie(piece.input(), piece.out()) = add_rows(program, rows, size, /*is_inverse=*/true);
  piece.launch();
}

void add_welch(Program& program, const WelchExport& request) {
  // Every run of frames has a slot of its own, and one group sums a bin over all of them.
  constexpr int64_t kMostSlots = 1 << 20;
  const DataType type = program.target.input_type;
  const Plan whole = detail::make_plan(
      request.options, type, request.peaks ? detail::WelchResult::peaks : detail::WelchResult::psd);
  const PeakOptions& peak_options = request.peak_options;
  detail::check(peak_options);
  detail::require(
      request.peaks || (peak_options.mode == PeakMode::maxima && !peak_options.interpolate),
      "mode and interpolate need a number of peaks");
  detail::require(!request.spectra || type == DataType::float32 ||
                      (request.spectra == InputForm::split && type != DataType::int16),
                  "the input type is ", detail::name_of(type),
                  ", but interleaved spectra are float32, and split ones of a float type");
  const auto& frame = *whole.find<stage::Transform>();
  describe(program, frame);
  program.properties.emplace_back("sr", request.options.fs);

  const Plan from_spectra = whole.from<stage::Power>();
  const int bins = frame.bins();
  const int64_t run =
      request.spectra ? gpu::kSpectraInRun : gpu::mean_runs(program.context, whole, type).frames;
  const int64_t most_frames = std::min(kMostSlots, kMaxBoundElements / bins) * run;
  const Formula items =
      request.spectra
          ? program.ask("frames", 1, std::min(kMostSlots * run, kMaxBoundElements / bins))
          : program.ask("samples", frame.win_length(),
                        std::min(kMaxBoundElements, most_frames * frame.hop - frame.reach.bias));
  WholeClips piece(program, request.spectra ? from_spectra : whole, items, items);
  piece.peak_options = peak_options;
  piece.out_values = request.peaks.value_or(bins);
  const Formula slots = ceil_div(piece.most_measured, run);
  piece.clips =
      program.ask_clips({items * piece.plan.input().count, slots * bins, piece.out_values});
  if (request.spectra) {
    piece.add_spectra(*request.spectra, Layout::frames_first, items);
  } else {
    piece.input() = piece.add_row("signal", Role::input, type, {"samples", items});
  }
  const Axis values = {whole.output().name, piece.out_values};
  if (request.peaks) {
    piece.second_out = piece.add_item("frequencies", values);
  }
  piece.out() = piece.add_item(request.peaks ? "powers" : "out", values);
  piece.launch();
}

void add_col2im(Program& program, const Col2ImOptions& options, int channels) {
  const Plan plan = detail::make_plan(options, channels);
  const Reach& reach = plan.passes()[0].reach;
  const int64_t room = kMaxBoundElements / channels;
  const int64_t unpadded_bias = reach.bias + options.padding_left + options.padding_right;
  const Formula steps =
      program.ask("steps", std::max<int64_t>(detail::ceil_div(1 - reach.bias, reach.hop), 1),
                  std::min(room / options.kernel_size, (room - unpadded_bias) / reach.hop));
  const Formula length = program.named("length", steps * reach.hop + reach.bias);
  const int width = plan.input().count;
  WholeClips piece(program, plan, steps, steps, length);
  // Tiles start at a whole step.
  piece.clips = program.ask_clips({steps * width, (length + reach.first % reach.hop) * channels});
  piece.input() = piece.add("columns", Role::input, {program.target.input_type}, {"steps", steps},
                            {"values", width});
  piece.out() = piece.add("out", Role::output, {program.target.output_type, 1}, {"samples", length},
                          {"channels", channels});
  piece.launch();
}

void add_decibels(Program& program, const DecibelOptions& options) {
  const Plan plan = detail::make_plan(options, program.target.input_type);
  const Formula count = program.ask("count", 1, kMaxBoundElements);
  WholeClips piece(program, plan, count, count);
  piece.clips = program.ask_clips({count});
  piece.input() =
      piece.add_row("values", Role::input, program.target.input_type, {"values", count});
  piece.out() = piece.add_row("out", Role::output, DataType::float32, {"values", count});
  piece.launch();
}

}  // namespace hopsize::exporting
