#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "command.hpp"
#include "files/jobs.hpp"
#include "hopsize/view.hpp"
#include "io/resampled_reader.hpp"

namespace hopsize::cli {

struct SignalArguments {
  std::optional<double> sr = {};
  std::optional<int> channel = {};
  bool all_channels = false;
  std::optional<std::int64_t> pad_to = {};
  /// The rates are not used.
  ResampleOptions resampling = {};
  /// For a command with one of SciPy's names, whose integers are not PCM.
  bool at_face_value = false;
  /// A complex .npy signal is two channels, its parts.
  bool takes_complex = false;
  /// For a model's input, whatever the signal's precision.
  bool float32_results = false;

  [[nodiscard]] Wanted wanted() const { return sr ? Wanted::audio_and_arrays : Wanted::audio; }
};

void add_channel_option(Command& command, SignalArguments& arguments, const std::string& usual);
void add_rate_option(Command& command, SignalArguments& arguments, const std::string& rate_help);
/// --sr, whose help differs from one command to another, and --channel.
void add_signal_options(Command& command, SignalArguments& arguments, const std::string& rate_help);

/// A job's samples, chunk by chunk.
class Signal {
 public:
  /// `rate` is one that the operation demands, whatever --sr says.
  Signal(Job& job, const SignalArguments& arguments, const Device& device,
         std::optional<double> rate = {});
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  [[nodiscard]] double rate() const { return rate_; }
  [[nodiscard]] std::int64_t channels() const { return reader_.channels(); }
  /// What `next` gives: float64 if float32 would round the file's samples, except for a GPU.
  [[nodiscard]] DataType type() const;
  /// Whether results are float64 too. Those of PCM are always float32.
  [[nodiscard]] bool has_float64_results() const;
  /// Whether results have an axis for the channels, also if there is only one.
  [[nodiscard]] bool keeps_channels() const { return arguments_.all_channels; }
  /// The samples of each channel that `next` has given.
  [[nodiscard]] std::int64_t position() const { return position_; }

  /// The samples that are left, if they are at most `limit`.
  std::optional<std::int64_t> left_within(std::int64_t limit);
  /// {1, channels, up to `count`}, valid until the next call. It is empty only at the end.
  ConstView next(std::int64_t count);
  /// The same, but they are given again.
  ConstView peek(std::int64_t count);

 private:
  template <class T>
  struct Held {
    io::ResampledReader<T> reader;
    std::vector<T> samples = {};
  };
  using AnyHeld = std::variant<Held<float>, Held<double>>;

  [[nodiscard]] AnyHeld open(const Device& device);
  [[nodiscard]] std::int64_t held() const;
  void read_ahead(std::int64_t count);
  template <class T>
  void read_ahead(std::int64_t count, io::ResampledReader<T>& reader, std::vector<T>& samples);
  void widen_ranges(std::span<const double> samples);
  /// Throws if float32 cannot hold some channel's variation.
  void require_clear_of_offsets() const;

  Job& job_;
  const SignalArguments& arguments_;
  io::AudioReader reader_;
  double rate_;
  AnyHeld held_;
  bool more_ = true;
  /// Each channel's least and greatest sample at the file's rate, if they are rounded.
  std::vector<std::pair<double, double>> ranges_;
  std::int64_t start_ = 0;
  std::int64_t position_ = 0;
};

}  // namespace hopsize::cli
