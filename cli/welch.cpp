#include <fmt/ranges.h>

#include <memory>

#include "base/message.hpp"
#include "commands.hpp"
#include "estimation.hpp"
#include "io/npy.hpp"
#include "io/pictures/pictures.hpp"
#include "json.hpp"
#include "options.hpp"
#include "picture_options.hpp"
#include "plan/plans.hpp"
#include "signal.hpp"

namespace hopsize::cli {
namespace {

using std::int64_t;

constexpr int kShownPeaks = 5;

struct WelchArguments {
  FileArguments files;
  SignalArguments signal;
  PictureArguments picture;
  EstimatorOptions options;
  PeakOptions peak_options;
  std::optional<int> peaks;
};

/// [channel][value].
template <class T>
using Rows = std::vector<std::vector<T>>;

template <class T>
struct Densities {
  std::vector<double> frequencies;
  bool keeps_channels = false;
  Rows<T> psd = {};
  /// NaN where there are fewer peaks than were asked for.
  Rows<T> peak_frequencies = {};
  Rows<T> peak_powers = {};
};

/// Computed in T and given in Result.
template <class T, class Result>
Densities<Result> estimate(const WelchArguments& arguments, const Device& device, Job& job,
                           Signal& signal) {
  Estimation estimation(arguments.options, device, job, signal);
  const int64_t channels = estimation.clips();
  Densities<Result> result = {estimation.frequencies(),
                              signal.keeps_channels() && !arguments.options.iq};
  const int64_t bins = std::ssize(result.frequencies);
  const int wanted = arguments.peaks.value_or(kShownPeaks);
  const double low = arguments.picture.fmin.value_or(-HUGE_VAL);
  const double high = arguments.picture.fmax.value_or(HUGE_VAL);
  // A picture labels the largest peaks of the part that it shows.
  const bool is_part = arguments.picture.fmin || arguments.picture.fmax;
  const int64_t k = is_part ? bins : wanted;
  std::vector<T> psd(channels * bins);
  std::vector<T> hertz(channels * k);
  std::vector<T> powers(channels * k);
  estimation.values(view(psd, {1, channels, bins}));
  estimation.peaks({view(hertz, {1, channels, k}), view(powers, {1, channels, k})},
                   arguments.peak_options);
  for (int64_t channel = 0; channel < channels; ++channel) {
    result.psd.emplace_back(psd.begin() + channel * bins, psd.begin() + (channel + 1) * bins);
    std::vector<Result>& kept_hertz = result.peak_frequencies.emplace_back();
    std::vector<Result>& kept_powers = result.peak_powers.emplace_back();
    for (int64_t at = channel * k; at < (channel + 1) * k; ++at) {
      if (std::ssize(kept_hertz) < wanted && !(hertz[at] < low || hertz[at] > high)) {
        kept_hertz.push_back(static_cast<Result>(hertz[at]));
        kept_powers.push_back(static_cast<Result>(powers[at]));
      }
    }
  }
  return result;
}

/// A line for each channel's peaks or bins, from describe(place, frequency, power). `lead` formats
/// the channels' column.
template <class T>
std::string table_of(const Densities<T>& estimate, bool of_peaks, const char* lead,
                     const std::string& heading, const auto& describe) {
  std::string text;
  const auto add_line = [&](const auto& channel, const std::string& line) {
    text += (estimate.keeps_channels ? fmt::format(fmt::runtime(lead), channel) : "") + line + '\n';
  };
  add_line("channel", heading);
  for (std::size_t channel = 0; channel < estimate.psd.size(); ++channel) {
    const std::vector<T>& powers = (of_peaks ? estimate.peak_powers : estimate.psd)[channel];
    for (std::size_t at = 0; at < powers.size(); ++at) {
      if (!of_peaks) {
        add_line(channel, describe(at, estimate.frequencies[at], powers[at]));
      } else if (const T hertz = estimate.peak_frequencies[channel][at]; !std::isnan(hertz)) {
        add_line(channel, describe(at, hertz, powers[at]));
      }
    }
  }
  return text;
}

template <class T>
std::string peak_table(const Densities<T>& estimate) {
  return table_of(estimate, true, "{:>7}  ", "rank  frequency (Hz)        power        dB",
                  [](std::size_t place, auto hertz, T power) {
                    return fmt::format("{:>4}  {:>14.7g}  {:>11.4e}  {:>8.2f}", place + 1, hertz,
                                       power, 10 * std::log10(power));
                  });
}

template <class T>
std::string csv_of(const Densities<T>& estimate, bool of_peaks) {
  return table_of(estimate, of_peaks, "{},", of_peaks ? "frequency,power" : "frequency,psd",
                  [](std::size_t /*place*/, auto hertz, T power) {
                    return fmt::format("{},{}", hertz, power);
                  });
}

template <class T>
std::string json_of(const Densities<T>& estimate, bool of_peaks) {
  const auto lists = [&](const Rows<T>& rows) {
    return estimate.keeps_channels ? json_list(rows) : json_list(rows[0]);
  };
  return of_peaks ? fmt::format("{{\"frequencies\": {},\n \"powers\": {}}}\n",
                                lists(estimate.peak_frequencies), lists(estimate.peak_powers))
                  : fmt::format("{{\"frequencies\": {},\n \"psd\": {}}}\n",
                                json_list(estimate.frequencies), lists(estimate.psd));
}

/// The PSD, or the peaks' frequencies and then their powers.
template <class T>
void write_estimate(io::OutputFile& file, const Densities<T>& estimate, bool of_peaks) {
  std::vector<T> values;
  const auto append = [&](const Rows<T>& rows) {
    for (const std::vector<T>& row : rows) {
      values.insert(values.end(), row.begin(), row.end());
    }
  };
  std::vector<int64_t> shape;
  if (of_peaks) {
    append(estimate.peak_frequencies);
    shape.push_back(2);
  }
  const Rows<T>& powers = of_peaks ? estimate.peak_powers : estimate.psd;
  append(powers);
  if (estimate.keeps_channels) {
    shape.push_back(std::ssize(powers));
  }
  shape.push_back(std::ssize(powers[0]));
  io::write_npy(file, shape, values);
}

template <class T>
void write_output(const WelchArguments& arguments, const TaskList& list, Job& job,
                  const Signal& signal, const Densities<T>& result) {
  const bool of_peaks = arguments.peaks.has_value();
  if (list.format.empty()) {
    job.print((list.is_batch ? job.input.name() + "\n" : "") + peak_table(result) +
              (list.is_batch ? "\n" : ""));
  } else if (list.format == "npy") {
    write_estimate(*job.output, result, of_peaks);
  } else if (is_picture(list.format)) {
    const auto floats = [](const auto& values) {
      return std::vector<float>(values.begin(), values.end());
    };
    std::vector<io::Psd> curves(result.psd.size());
    for (std::size_t channel = 0; channel < curves.size(); ++channel) {
      curves[channel] = {floats(result.psd[channel]), floats(result.peak_frequencies[channel]),
                         floats(result.peak_powers[channel]), result.frequencies[0]};
    }
    const double bin_hertz = result.frequencies[1] - result.frequencies[0];
    job.output->write(io::draw_psd(
        page_of(arguments.picture, list.format, job, std::ssize(curves)), curves, bin_hertz,
        frequency_axis(arguments.picture, bin_hertz, signal.rate(), arguments.options.iq),
        arguments.options.segments.scaling == Scaling::density ? "Power density (dB/Hz)"
                                                               : "Power (dB)"));
  } else {
    job.output->write(list.format == "csv" ? csv_of(result, of_peaks) : json_of(result, of_peaks));
  }
}

void run_welch(WelchArguments arguments) {
  if (arguments.options.iq) {
    detail::require(!arguments.signal.channel && !arguments.signal.all_channels,
                    "--iq takes channels 0 and 1, so --channel cannot be given");
    arguments.signal.all_channels = arguments.signal.takes_complex = true;
    arguments.options.sides = Sides::centered;
  }
  const TaskList list = list_tasks(arguments.files, arguments.signal.wanted());
  require_unused(arguments.picture, list.format);
  const Device device(arguments.files.device);
  detail::make_plan(arguments.options);
  detail::require(
      !arguments.peak_options.interpolate || arguments.peak_options.mode == PeakMode::maxima,
      "--interpolate needs --mode maxima");
  run_jobs(arguments.files, list, [&](Job& job) {
    Signal signal(job, arguments.signal, device);
    if (signal.has_float64_results()) {
      write_output(arguments, list, job, signal,
                   estimate<double, double>(arguments, device, job, signal));
    } else {
      const auto run =
          signal.type() == DataType::float64 ? estimate<double, float> : estimate<float, float>;
      write_output(arguments, list, job, signal, run(arguments, device, job, signal));
    }
  });
}

}  // namespace

void add_welch(Command& program) {
  const auto arguments = std::make_shared<WelchArguments>();
  arguments->signal.at_face_value = true;
  Command command = program.add_command(
      "welch", "Estimate the power spectral density, or find its peaks",
      "Examples:\n"
      "  hopsize welch hum.wav --nperseg 8192 --peaks 3\n"
      "  hopsize welch ecg.npy --sr 360 --nperseg 4096 -o ecg.png\n"
      "  hopsize welch radio.wav --iq --nperseg 4096 -o radio.png\n\n"
      "Without -o it prints the peaks, by default 5, and a picture labels them.\n"
      "Any other output holds the density, or with --peaks the peaks.",
      [arguments] { run_welch(*arguments); });
  add_file_options(command, arguments->files, {"npy", "csv", "json", "png", "svg"}, false);
  add_signal_options(command, arguments->signal,
                     "Resample to this rate, or the rate of a .npy signal");
  add_welch_options(command, arguments->options.segments);
  add_flags(command, arguments->options, "average");
  command.add_flag("--iq", "Two channels are I and Q, or a .npy signal is complex",
                   [arguments] { arguments->options.iq = true; });
  add_peak_options(command, arguments->peak_options, arguments->peaks);
  add_page_options(command, arguments->picture);
  add_frequency_axis_options(command, arguments->picture);
}

}  // namespace hopsize::cli
