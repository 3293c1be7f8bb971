#include "analysis/outputs.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "io/npy.hpp"
#include "json.hpp"
#include "plan/framing.hpp"

namespace hopsize::cli {
namespace {

using std::int64_t;

/// The time of frame 0's middle, in samples.
double first_center(const AnalysisOptions& options) {
  const stage::Frame framing = detail::make_frame(options.framing);
  const int half = framing.win_length() / 2;
  return static_cast<double>(framing.reach.first + half);
}

void warn_if_empty(const Work& work, int64_t frames) {
  if (frames == 0) {
    work.job.warn(work.job.input.name() + ": too short for one frame, so the result is empty");
  }
}

/// Calls write_line(text, time, each channel's values) for each frame.
template <class T>
void write_lines_of(const Work& work, const auto& write_line) {
  const double start = first_center(work.analyzer.options());
  std::vector channels(work.signal.channels(), std::vector<T>(work.analyzer.values()));
  int64_t total = 0;
  work.analyzer.run(
      work.job, work.signal,
      {.takes_float64 = std::same_as<T, double>, .take = [&](Block& block, int64_t first, int64_t) {
         const View frames = block.by_frame();
         std::string text;
         for (int64_t frame = 0; frame < block.frames(); ++frame, ++total) {
           for (int64_t channel = 0; channel < std::ssize(channels); ++channel) {
             const View levels = view(channels[channel]);
             detail::copy_on_host(detail::part_of(frames, {channel, frame, 0}, levels.shape),
                                  levels, 2);
           }
           const auto sample = static_cast<double>((first + frame) * work.analyzer.hop());
           write_line(text, (start + sample) / work.signal.rate(), channels);
         }
         work.job.output->write(text);
       }});
  warn_if_empty(work, total);
}

void write_lines(const Work& work, const auto& write_line) {
  if (work.signal.has_float64_results()) {
    write_lines_of<double>(work, write_line);
  } else {
    write_lines_of<float>(work, write_line);
  }
}

}  // namespace

void write_array(const Work& work) {
  io::OutputFile& file = *work.job.output;
  int64_t start = 0;
  const auto take = [&](Block& block, int64_t first, int64_t total) {
    const int axis = block.frame_axis();
    if (start == 0) {
      Shape whole = block.shape;
      whole[axis] = total;
      const bool is_complex = work.analyzer.options().spectrum == Spectrum::complex;
      const io::NpyType type = {is_complex ? io::NpyType::Kind::complex : io::NpyType::Kind::real,
                                static_cast<int>(size_of(block.type))};
      const std::string header =
          io::npy_header(type, std::span(whole).last(work.signal.keeps_channels() ? 3 : 2));
      file.write(header);
      start = std::ssize(header);
      warn_if_empty(work, total);
    }
    // A row is what lies together in the file.
    const int64_t rows =
        block.frames() == total ? 1 : block.shape[0] * (axis == 2 ? block.shape[1] : 1);
    const int64_t frame_bytes = size_of(block.type) * (axis == 2 ? 1 : block.shape[2]);
    const std::span bytes = std::as_bytes(std::span(block.values));
    const int64_t row_bytes = std::ssize(bytes) / rows;
    for (int64_t row = 0; row < rows; ++row) {
      file.write_at(start + (row * total + first) * frame_bytes,
                    bytes.subspan(row * row_bytes, row_bytes));
    }
  };
  work.analyzer.run(
      work.job, work.signal,
      {.needs_total = true, .takes_float64 = work.signal.has_float64_results(), .take = take});
}

void write_csv(const Work& work, std::span<const std::string> columns) {
  const bool keeps_channels = work.signal.keeps_channels();
  work.job.output->write(
      fmt::format("time,{}{}\n", keeps_channels ? "channel," : "", fmt::join(columns, ",")));
  write_lines(work, [&](std::string& text, double time, const auto& channels) {
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
      fmt::format_to(std::back_inserter(text), "{:.6f},{}{}\n", time,
                     keeps_channels ? fmt::format("{},", channel) : "",
                     fmt::join(channels[channel], ","));
    }
  });
}

void write_band_json(const Work& work, std::span<const double> edges) {
  const bool keeps_channels = work.signal.keeps_channels();
  work.job.output->write(fmt::format(R"({{"sr": {}, "hop_length": {}, "edges": {}, "frames": [)",
                                     work.signal.rate(), work.analyzer.hop(), json_list(edges)));
  const char* separator = "\n";
  write_lines(work, [&](std::string& text, double time, const auto& channels) {
    fmt::format_to(std::back_inserter(text), R"({}{{"time": {:.6f}, "levels": {}}})",
                   std::exchange(separator, ",\n"), time,
                   keeps_channels ? json_list(channels) : json_list(channels[0]));
  });
  work.job.output->write("\n]}\n");
}

void write_picture(const Work& work, const io::Page& page, const Painter& paint) {
  io::Columns columns(work.signal.channels(), work.analyzer.values(), page.width);
  work.analyzer.run(work.job, work.signal, {.take = [&](Block& block, int64_t, int64_t) {
                      columns.add(block.by_frame());
                    }});
  if (columns.frames() == 0 || work.signal.position() == 0) {
    throw work.job.input.error("too short for one frame, so there is nothing to draw");
  }
  const double rate = work.signal.rate();
  const AnalysisOptions& options = work.analyzer.options();
  const int hop = work.analyzer.hop();
  const int64_t samples = options.fixed_frames ? columns.frames() * hop : work.signal.position();
  work.job.output->write(paint(
      columns, {static_cast<double>(samples) / rate, first_center(options) / rate, hop / rate}));
}

}  // namespace hopsize::cli
