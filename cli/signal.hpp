#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "command.hpp"
#include "files/jobs.hpp"
#include "hopsize/view.hpp"
#include "io/audio_reader.hpp"

namespace hopsize::cli {

struct SignalArguments {
  std::optional<double> sr;
  std::optional<int> channel;
  bool all_channels = false;
  std::optional<std::int64_t> pad_to;

  [[nodiscard]] Wanted wanted() const { return sr ? Wanted::audio_and_arrays : Wanted::audio; }
};

/// --sr, whose help differs from one command to another, and --channel.
void add_signal_options(Command& command, SignalArguments& arguments, const std::string& rate_help);

/// A job's samples, chunk by chunk.
class Signal {
 public:
  /// `rate` is one that the operation demands, whatever --sr says.
  Signal(Job& job, const SignalArguments& arguments, std::optional<double> rate = {});

  [[nodiscard]] double rate() const { return reader_.sample_rate(); }
  [[nodiscard]] std::int64_t channels() const { return reader_.channels(); }
  /// Whether results have an axis for the channels, also if there is only one.
  [[nodiscard]] bool keeps_channels() const { return arguments_.all_channels; }
  /// The samples of each channel that `next` has given.
  [[nodiscard]] std::int64_t position() const { return position_; }

  /// The samples that are left, if they are at most `limit`.
  std::optional<std::int64_t> left_within(std::int64_t limit);
  /// {1, channels, up to `count`}, valid until the next call. It is empty only at the end.
  ConstView next(std::int64_t count);

 private:
  [[nodiscard]] std::int64_t held() const { return std::ssize(samples_) / channels() - start_; }
  void read_ahead(std::int64_t count);

  Job& job_;
  const SignalArguments& arguments_;
  io::AudioReader reader_;
  bool more_ = true;
  std::vector<float> samples_;
  std::int64_t start_ = 0;
  std::int64_t position_ = 0;
};

}  // namespace hopsize::cli
