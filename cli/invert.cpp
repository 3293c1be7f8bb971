#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>
#include <memory>

#include "commands.hpp"
#include "files/jobs.hpp"
#include "hopsize/stream.hpp"
#include "io/npy.hpp"
#include "io/wav.hpp"
#include "options.hpp"
#include "plan/option_limits.hpp"
#include "values.hpp"

namespace hopsize::cli {
namespace {

using std::int64_t;

constexpr int64_t kMostChannels = 64;
constexpr int64_t kValuesAtOnce = 1 << 20;

struct InvertArguments {
  FileArguments files;
  GriffinLimOptions search;
  std::optional<double> power;
  int seed = 0;
  std::optional<int> n_fft;
  std::optional<int> sr;
  std::optional<int64_t> length;
};

/// Writes samples as they come. Those past the length are dropped.
template <class T>
class SampleWriter {
 public:
  /// `shape` is {samples} or {channels, samples}.
  SampleWriter(io::OutputFile& file, std::span<const int64_t> shape, std::optional<int> wav_rate)
      : file_(file),
        channels_(shape.size() == 2 ? shape[0] : 1),
        length_(shape.back()),
        interleaves_(wav_rate.has_value()) {
    const std::string header =
        wav_rate ? io::wav_header(*wav_rate, static_cast<int>(channels_), length_, sizeof(T))
                 : io::npy_header(io::kRealNpyType<T>, shape);
    file.write(header);
    start_ = std::ssize(header);
  }

  [[nodiscard]] int64_t missing() const { return length_ - written_; }

  /// From [channel][sample].
  void write(const std::vector<T>& samples) {
    const int64_t given = std::ssize(samples) / channels_;
    const int64_t count = std::min(given, missing());
    std::vector<T> ordered(count * channels_);
    for (int64_t channel = 0; channel < channels_; ++channel) {
      for (int64_t sample = 0; sample < count; ++sample) {
        ordered[interleaves_ ? sample * channels_ + channel : channel * count + sample] =
            samples[channel * given + sample];
      }
    }
    const std::span bytes = std::as_bytes(std::span(ordered));
    if (interleaves_) {
      file_.write(bytes);
    }
    for (int64_t channel = 0; !interleaves_ && channel < channels_; ++channel) {
      file_.write_at(start_ + kBytes * (channel * length_ + written_),
                     bytes.subspan(kBytes * channel * count, kBytes * count));
    }
    written_ += count;
  }

 private:
  static constexpr int64_t kBytes = sizeof(T);

  io::OutputFile& file_;
  int64_t channels_;
  int64_t length_;
  bool interleaves_;
  int64_t start_ = 0;
  int64_t written_ = 0;
};

template <class T>
void synthesize(const SynthesisOptions& options, const Device& device, io::NpyReader& array,
                Job& job, SampleWriter<T> writer) {
  const std::vector<int64_t>& shape = array.shape();
  const int64_t channels = shape.size() == 3 ? shape[0] : 1;
  const int64_t bins = shape[shape.size() - 2];
  const DataType type = data_type_of<std::complex<T>>();
  SynthesisStream stream(options, device, {channels, type});
  std::vector<T> samples;
  const auto room_for = [&](int64_t count) {
    samples.resize(channels * count);
    return view(samples, {1, channels, count});
  };
  const int64_t step = std::max<int64_t>(kValuesAtOnce / (channels * bins), 1);
  for (int64_t first = 0; first < shape.back(); first += step) {
    const int64_t count = std::min(step, shape.back() - first);
    const Shape strides =
        array.fortran_order() ? Shape{1, channels * bins, channels} : Shape{bins * count, 1, count};
    stream.push({array.read(first, count).data(), type, {channels, count, bins}, strides},
                room_for(stream.samples(count)), {}, job.how);
    writer.write(samples);
    job.report_progress();
  }
  // A length may reach into the last frame's end, which the natural one leaves out.
  const int64_t length = stream.tail_samples() + options.n_fft;
  const int64_t given = Synthesis(options).samples(shape.back()) - stream.tail_samples();
  stream.finish(room_for(length), {}, given + length, job.how);
  writer.write(samples);
  samples.assign(kValuesAtOnce / channels * channels, 0);
  while (writer.missing() > 0) {
    writer.write(samples);
  }
}

/// Each round reads all frames, so they are in memory.
template <class T>
void find_phases(const InvertArguments& arguments, const GriffinLim& search, io::NpyReader& array,
                 Job& job, SampleWriter<T> writer) {
  const std::vector<int64_t>& shape = array.shape();
  const int64_t channels = shape.size() == 3 ? shape[0] : 1;
  const int64_t bins = shape[shape.size() - 2];
  const int64_t frames = shape.back();
  if (!arguments.power) {
    throw job.input.error(
        "is {}, but must be complex, or come with --power 1 for magnitudes or --power 2 for powers",
        array.description());
  }
  const double power = *arguments.power;
  std::vector<T> sizes(channels * bins * frames);
  std::memcpy(sizes.data(), array.read(0, frames).data(), sizes.size() * sizeof(T));
  for (T& size : sizes) {
    if (!(size >= 0) || std::isinf(size)) {
      throw job.input.error("holds {}, but magnitudes are finite and not negative", size);
    }
    size = power == 1 ? size : std::pow(size, static_cast<T>(1 / power));
  }
  const Shape strides =
      array.fortran_order() ? Shape{1, channels * bins, channels} : Shape{bins * frames, 1, frames};
  const int64_t length = writer.missing();
  std::vector<T> samples(channels * length);
  search.run({sizes.data(), data_type_of<T>(), {channels, frames, bins}, strides},
             view(samples, {1, channels, length}), {}, arguments.seed, job.how);
  writer.write(samples);
}

void invert(const InvertArguments& arguments, const Device& device, bool writes_wav, Job& job) {
  io::NpyReader array(job.input);
  const std::vector<int64_t>& shape = array.shape();
  const io::NpyType type = array.type();
  const bool is_real = type == io::kRealNpyType<float> || type == io::kRealNpyType<double>;
  if ((!is_real && type.kind != io::NpyType::Kind::complex) || shape.size() < 2 ||
      shape.size() > 3 || (shape.size() == 3 && shape[0] > kMostChannels)) {
    throw job.input.error(
        "is {}, but must be complex, float32 or float64, and [bins, frames] or [up to {} "
        "channels, bins, frames]",
        array.description(), kMostChannels);
  }
  const int64_t bins = shape[shape.size() - 2];
  GriffinLimOptions search = arguments.search;
  SynthesisOptions& options = search.synthesis;
  options.n_fft =
      arguments.n_fft.value_or(std::clamp<int64_t>(2 * (bins - 1), 2, detail::kMaxFftSize));
  const int64_t natural = Synthesis(options).samples(shape.back());
  if (bins != options.n_fft / 2 + 1) {
    throw job.input.error("is {}, but n_fft={} needs {} bins", array.description(), options.n_fft,
                          options.n_fft / 2 + 1);
  }
  const std::array<int64_t, 2> result = {shape[0], arguments.length.value_or(natural)};
  const std::span extents = std::span(result).last(shape.size() - 1);
  const std::optional<int> wav_rate = writes_wav ? arguments.sr : std::nullopt;
  if (type == io::kRealNpyType<float>) {
    find_phases<float>(arguments, GriffinLim(search, device), array, job,
                       {*job.output, extents, wav_rate});
  } else if (is_real) {
    find_phases<double>(arguments, GriffinLim(search, device), array, job,
                        {*job.output, extents, wav_rate});
  } else if (type.bytes == sizeof(std::complex<float>)) {
    synthesize<float>(options, device, array, job, {*job.output, extents, wav_rate});
  } else {
    synthesize<double>(options, device, array, job, {*job.output, extents, wav_rate});
  }
}

void run_invert(const InvertArguments& arguments) {
  const TaskList list = list_tasks(arguments.files, Wanted::arrays);
  const Device device(arguments.files.device);
  const bool writes_wav = list.format == "wav";
  detail::require(arguments.power.value_or(1) > 0, "--power ", arguments.power.value_or(1),
                  " must be positive");
  detail::require(
      arguments.sr || !writes_wav,
      "spectra do not state their sample rate, which a WAV file needs: give it as --sr");
  run_jobs(arguments.files, list, [&](Job& job) { invert(arguments, device, writes_wav, job); });
}

}  // namespace

void add_invert(Command& program) {
  const auto arguments = std::make_shared<InvertArguments>();
  Command command = program.add_command(
      "invert", "Turn spectra, or their magnitudes, in a .npy file back into audio",
      "Examples:\n  hopsize invert talk.npy --sr 16000 --hop-length 256 -o talk.wav\n"
      "  hopsize invert powers.npy --power 2 --sr 16000 -o guess.wav",
      [arguments] { run_invert(*arguments); });
  add_file_options(command, arguments->files, {"wav", "npy"});
  command.heading("Signal");
  command.add({"--sr", "HZ", "The rate of a WAV file", into(arguments->sr, 1, 10'000'000)});
  command.add(
      {"--length", "N", "Cut or extend to N samples", into(arguments->length, 0, 4'000'000'000)});
  command.heading("Frames");
  command.add({"--n-fft", "N", "Default: 2 x (bins - 1)", into(arguments->n_fft)});
  add_synthesis_options(command, arguments->search.synthesis);
  add_flags(command, arguments->search, "n_iter momentum pad_mode");
  command.add({"--power", "X", "Of a real array: 1 for magnitudes, 2 for `spectrogram`'s",
               into(arguments->power)});
  command.add(
      {"--seed", "N", "Of the first phases; default: 0", into(arguments->seed, 0, INT_MAX)});
}

}  // namespace hopsize::cli
