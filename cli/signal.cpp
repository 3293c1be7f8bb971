#include "signal.hpp"

#include <algorithm>
#include <utility>

#include "plan/option_limits.hpp"
#include "values.hpp"

namespace hopsize::cli {

using std::int64_t;

void add_signal_options(Command& command, SignalArguments& arguments,
                        const std::string& rate_help) {
  command.heading("Signal");
  command.add({"--sr", "HZ", rate_help, [&arguments](const std::string& text) {
                 arguments.sr = parse_number(text);
                 detail::require(*arguments.sr > 0, "must be positive");
               }});
  command.add({"--channel", "C", "One channel, from 0, or all; default: their mean",
               [&arguments](const std::string& text) {
                 arguments.all_channels = text == "all";
                 if (!arguments.all_channels) {
                   arguments.channel = parse_whole_number(text, 0, 65534);
                 }
               }});
}

Signal::Signal(Job& job, const SignalArguments& arguments, std::optional<double> rate)
    : job_(job),
      arguments_(arguments),
      reader_(job.input, {rate ? rate : arguments.sr, arguments.channel, arguments.all_channels,
                          arguments.sr}) {}

void Signal::read_ahead(int64_t count) {
  if (held() >= count) {
    return;
  }
  samples_.erase(samples_.begin(), samples_.begin() + std::exchange(start_, 0) * channels());
  samples_.reserve(count * channels() + (1 << 16));
  const int64_t left = arguments_.pad_to.value_or(detail::kMaxElements) - position_;
  // Past `pad_to` too, since only the file's end shows whether it is whole.
  while (more_ && (held() < count || held() >= left)) {
    more_ = reader_.read(samples_);
    samples_.resize(std::min(held(), left) * channels());
    job_.report_progress();
    for (const std::string& warning : more_ ? std::vector<std::string>{} : reader_.warnings()) {
      job_.warn(warning);
    }
  }
  if (arguments_.pad_to && held() < count) {
    samples_.resize(std::min(count, left) * channels());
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
  return {.data = samples_.data() + (start_ - count) * channels(),
          .shape = {1, channels(), count},
          .strides = {0, 1, channels()}};
}

}  // namespace hopsize::cli
