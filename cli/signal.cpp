#include "signal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/file.hpp"
#include "plan/option_limits.hpp"
#include "values.hpp"

namespace hopsize::cli {

using std::int64_t;

void add_rate_option(Command& command, SignalArguments& arguments, const std::string& rate_help) {
  command.heading("Signal");
  command.add({"--sr", "HZ", rate_help, [&arguments](const std::string& text) {
                 arguments.sr = parse_number(text);
                 detail::require(*arguments.sr > 0, "must be positive");
               }});
}

void add_signal_options(Command& command, SignalArguments& arguments,
                        const std::string& rate_help) {
  add_rate_option(command, arguments, rate_help);
  add_channel_option(command, arguments, "their mean");
}

void add_channel_option(Command& command, SignalArguments& arguments, const std::string& usual) {
  command.add({"--channel", "C", "One channel, from 0, or all; default: " + usual,
               [&arguments](const std::string& text) {
                 arguments.all_channels = text == "all";
                 if (!arguments.all_channels) {
                   arguments.channel = parse_whole_number(text, 0, 65534);
                 }
               }});
}

Signal::Signal(Job& job, const SignalArguments& arguments, const Device& device,
               std::optional<double> rate)
    : job_(job),
      arguments_(arguments),
      reader_(job.input, {.channel = arguments.channel,
                          .all_channels = arguments.all_channels,
                          .npy_rate = arguments.sr,
                          .npy_at_face_value = arguments.at_face_value,
                          .npy_complex = arguments.takes_complex,
                          .before_rounding =
                              [this](std::span<const double> samples) { widen_ranges(samples); }}),
      rate_(rate.value_or(arguments.sr.value_or(reader_.format().rate))),
      held_(open(device)) {}

Signal::AnyHeld Signal::open(const Device& device) {
  ResampleOptions options = arguments_.resampling;
  options.target_sr = rate_;
  if (reader_.format().type < io::SampleType::int32 || device.name() != "cpu") {
    return Held<float>{{reader_, options, device, job_.how}};
  }
  return Held<double>{{reader_, options, device, job_.how}};
}

DataType Signal::type() const { return held_.index() == 0 ? DataType::float32 : DataType::float64; }

bool Signal::has_float64_results() const {
  return reader_.format().type == io::SampleType::float64 && type() == DataType::float64 &&
         !arguments_.float32_results;
}

int64_t Signal::held() const {
  return std::visit([](const auto& part) { return std::ssize(part.samples); }, held_) / channels() -
         start_;
}

void Signal::read_ahead(int64_t count) {
  if (held() < count) {
    std::visit([&](auto& part) { read_ahead(count, part.reader, part.samples); }, held_);
  }
}

template <class T>
void Signal::read_ahead(int64_t count, io::ResampledReader<T>& reader, std::vector<T>& samples) {
  samples.erase(samples.begin(), samples.begin() + std::exchange(start_, 0) * channels());
  samples.reserve(count * channels() + (1 << 16));
  const int64_t left = arguments_.pad_to.value_or(detail::kMaxElements) - position_;
  // Past `pad_to` too, since only the file's end shows whether it is whole.
  while (more_ && (held() < count || held() >= left)) {
    more_ = reader.read(samples);
    samples.resize(std::min(held(), left) * channels());
    if (!more_) {
      require_clear_of_offsets();
    }
    job_.report_progress();
    for (const std::string& warning : more_ ? std::vector<std::string>{} : reader_.warnings()) {
      job_.warn(warning);
    }
  }
  if (arguments_.pad_to && held() < count) {
    samples.resize(std::min(count, left) * channels());
  }
}

void Signal::widen_ranges(std::span<const double> samples) {
  ranges_.resize(channels(), {HUGE_VAL, -HUGE_VAL});
  for (std::size_t at = 0; at < samples.size(); ++at) {
    auto& [low, high] = ranges_[at % ranges_.size()];
    low = std::min(low, samples[at]);
    high = std::max(high, samples[at]);
  }
}

void Signal::require_clear_of_offsets() const {
  // At this offset, 16 of float32's 24 bits are left for the signal.
  constexpr double kMostOffset = 256;
  for (const auto& [low, high] : ranges_) {
    if (low < high && std::abs(low) > kMostOffset * (high - low)) {
      throw FileError(job_.input.name(),
                      fmt::format("varies only from {} to {}, which a GPU's float32 would "
                                  "blur; use --device cpu, or subtract the mean",
                                  low, high));
    }
  }
}

std::optional<int64_t> Signal::left_within(int64_t limit) {
  read_ahead(limit + 1);
  return held() <= limit ? std::optional(held()) : std::nullopt;
}

ConstView Signal::next(int64_t count) {
  read_ahead(count);
  count = std::min(count, held());
  position_ += count;
  start_ += count;
  const void* first = std::visit(
      [&](const auto& part) -> const void* {
        return part.samples.data() + (start_ - count) * channels();
      },
      held_);
  return {.data = first,
          .type = type(),
          .shape = {1, channels(), count},
          .strides = {0, 1, channels()}};
}

ConstView Signal::peek(int64_t count) {
  const ConstView samples = next(count);
  position_ -= samples.shape[2];
  start_ -= samples.shape[2];
  return samples;
}

}  // namespace hopsize::cli
