#include <fmt/ranges.h>

#include <memory>

#include "base/file.hpp"
#include "base/message.hpp"
#include "commands.hpp"
#include "hopsize/stream.hpp"
#include "io/npy.hpp"
#include "io/pictures/pictures.hpp"
#include "numbers.hpp"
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
  WelchOptions options;
  PeakOptions peak_options;
  std::optional<int> peaks;
};

/// One channel's.
template <class T>
struct Psd {
  std::vector<T> powers;
  std::vector<T> peak_frequencies;
  std::vector<T> peak_powers;
};

template <class T>
struct Estimate {
  std::vector<double> frequencies;
  std::vector<Psd<T>> channels;
  bool keeps_channels = false;
};

/// Computed in T and given in Result.
template <class T, class Result>
Estimate<Result> estimate(const WelchArguments& arguments, const Device& device, Job& job,
                          Signal& signal) {
  WelchOptions options = arguments.options;
  options.fs = signal.rate();
  const int64_t channels = signal.channels();
  WelchStream stream(options, device, {channels, signal.type()});
  const int64_t step = (1 << 20) / channels;
  for (ConstView chunk = signal.next(step); chunk.shape[2] > 0; chunk = signal.next(step)) {
    stream.push(chunk, job.how);
  }
  if (stream.segments() == 0) {
    throw FileError(job.input.name(), fmt::format("has {} samples, but --nperseg is {}",
                                                  signal.position(), options.nperseg));
  }
  Estimate<Result> result = {stream.frequencies(), {}, signal.keeps_channels()};
  const int64_t bins = std::ssize(result.frequencies);
  const int wanted = arguments.peaks.value_or(kShownPeaks);
  const double low = arguments.picture.fmin.value_or(0);
  const double high = arguments.picture.fmax.value_or(HUGE_VAL);
  // A picture labels the largest peaks of the part that it shows.
  const bool is_part = arguments.picture.fmin || arguments.picture.fmax;
  const int64_t k = is_part ? bins : wanted;
  std::vector<T> psd(channels * bins);
  std::vector<T> hertz(channels * k);
  std::vector<T> powers(channels * k);
  stream.psd(view(psd, {1, channels, bins}));
  stream.peaks({view(hertz, {1, channels, k}), view(powers, {1, channels, k})},
               arguments.peak_options);
  for (int64_t channel = 0; channel < channels; ++channel) {
    const auto first = psd.begin() + channel * bins;
    auto& kept = result.channels.emplace_back(Psd<Result>{{first, first + bins}, {}, {}});
    for (int64_t at = channel * k; at < (channel + 1) * k; ++at) {
      if (std::ssize(kept.peak_powers) < wanted && !(hertz[at] < low || hertz[at] > high)) {
        kept.peak_frequencies.push_back(static_cast<Result>(hertz[at]));
        kept.peak_powers.push_back(static_cast<Result>(powers[at]));
      }
    }
  }
  return result;
}

/// Calls visit(channel, rank, frequency, power) for the peaks that were found.
template <class T>
void for_each_peak(const Estimate<T>& estimate, const auto& visit) {
  for (std::size_t channel = 0; channel < estimate.channels.size(); ++channel) {
    const Psd<T>& psd = estimate.channels[channel];
    for (std::size_t rank = 0; rank < psd.peak_powers.size(); ++rank) {
      if (!std::isnan(psd.peak_frequencies[rank])) {
        visit(channel, rank + 1, psd.peak_frequencies[rank], psd.peak_powers[rank]);
      }
    }
  }
}

template <class T>
std::string peak_table(const Estimate<T>& estimate) {
  const auto lead = [&](const auto& channel) {
    return estimate.keeps_channels ? fmt::format("{:>7}  ", channel) : "";
  };
  std::string text = lead("channel") + fmt::format("{:>4}  {:>14}  {:>11}  {:>8}\n", "rank",
                                                   "frequency (Hz)", "power", "dB");
  for_each_peak(estimate, [&](std::size_t channel, std::size_t rank, T hertz, T power) {
    text += lead(channel) + fmt::format("{:>4}  {:>14.7g}  {:>11.4e}  {:>8.2f}\n", rank, hertz,
                                        power, 10 * std::log10(power));
  });
  return text;
}

template <class T>
std::string csv_of(const Estimate<T>& estimate, bool of_peaks) {
  const auto lead = [&](const auto& channel) {
    return estimate.keeps_channels ? fmt::format("{},", channel) : "";
  };
  std::string text = lead("channel") + (of_peaks ? "frequency,power\n" : "frequency,psd\n");
  if (of_peaks) {
    for_each_peak(estimate, [&](std::size_t channel, std::size_t /*rank*/, T hertz, T power) {
      text += lead(channel) + fmt::format("{},{}\n", hertz, power);
    });
    return text;
  }
  for (std::size_t channel = 0; channel < estimate.channels.size(); ++channel) {
    for (std::size_t bin = 0; bin < estimate.frequencies.size(); ++bin) {
      text += lead(channel) + fmt::format("{},{}\n", estimate.frequencies[bin],
                                          estimate.channels[channel].powers[bin]);
    }
  }
  return text;
}

template <class T>
std::string json_of(const Estimate<T>& estimate, bool of_peaks) {
  const auto lists = [&](std::vector<T> Psd<T>::*field) {
    std::string text;
    for (const Psd<T>& psd : estimate.channels) {
      text += (text.empty() ? "" : ", ") + json_list(psd.*field);
    }
    return estimate.keeps_channels ? "[" + text + "]" : text;
  };
  return of_peaks ? fmt::format("{{\"frequencies\": {},\n \"powers\": {}}}\n",
                                lists(&Psd<T>::peak_frequencies), lists(&Psd<T>::peak_powers))
                  : fmt::format("{{\"frequencies\": {},\n \"psd\": {}}}\n",
                                json_list(estimate.frequencies), lists(&Psd<T>::powers));
}

/// The PSD, or the peaks' frequencies and then their powers.
template <class T>
void write_array(io::OutputFile& file, const Estimate<T>& estimate, bool of_peaks) {
  const std::vector fields = of_peaks ? std::vector{&Psd<T>::peak_frequencies, &Psd<T>::peak_powers}
                                      : std::vector{&Psd<T>::powers};
  std::vector<T> values;
  for (const auto field : fields) {
    for (const Psd<T>& psd : estimate.channels) {
      values.insert(values.end(), (psd.*field).begin(), (psd.*field).end());
    }
  }
  std::vector<int64_t> shape(of_peaks ? 1 : 0, 2);
  if (estimate.keeps_channels) {
    shape.push_back(std::ssize(estimate.channels));
  }
  shape.push_back(std::ssize(estimate.channels[0].*fields[0]));
  io::write_npy(file, shape, values);
}

template <class T>
void write_output(const WelchArguments& arguments, const TaskList& list, Job& job,
                  const Signal& signal, const Estimate<T>& result) {
  const bool of_peaks = arguments.peaks.has_value();
  if (list.format.empty()) {
    job.print((list.is_batch ? job.input.name() + "\n" : "") + peak_table(result) +
              (list.is_batch ? "\n" : ""));
  } else if (list.format == "npy") {
    write_array(*job.output, result, of_peaks);
  } else if (is_picture(list.format)) {
    const auto floats = [](const auto& values) {
      return std::vector<float>(values.begin(), values.end());
    };
    std::vector<io::Psd> curves;
    curves.reserve(result.channels.size());
    for (const Psd<T>& psd : result.channels) {
      curves.push_back({floats(psd.powers), floats(psd.peak_frequencies), floats(psd.peak_powers)});
    }
    const double bin_hertz = result.frequencies[1];
    job.output->write(io::draw_psd(
        page_of(arguments.picture, list.format, job, signal.channels()), curves, bin_hertz,
        frequency_axis(arguments.picture, bin_hertz, signal.rate()),
        arguments.options.scaling == Scaling::density ? "Power density (dB/Hz)" : "Power (dB)"));
  } else {
    job.output->write(list.format == "csv" ? csv_of(result, of_peaks) : json_of(result, of_peaks));
  }
}

void run_welch(const WelchArguments& arguments) {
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
      "  hopsize welch ecg.npy --sr 360 --nperseg 4096 -o ecg.png\n\n"
      "Without -o it prints the peaks, by default 5, and a picture labels them.\n"
      "Any other output holds the density, or with --peaks the peaks.",
      [arguments] { run_welch(*arguments); });
  add_file_options(command, arguments->files, {"npy", "csv", "json", "png", "svg"}, false);
  add_signal_options(command, arguments->signal,
                     "Resample to this rate, or the rate of a .npy signal");
  add_welch_options(command, arguments->options);
  add_peak_options(command, arguments->peak_options, arguments->peaks);
  add_page_options(command, arguments->picture);
  add_frequency_axis_options(command, arguments->picture);
}

}  // namespace hopsize::cli
