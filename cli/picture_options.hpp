#pragma once

#include <optional>
#include <string>

#include "command.hpp"
#include "files/jobs.hpp"
#include "io/pictures/figure.hpp"

namespace hopsize::cli {

struct PictureArguments {
  int width = 1600;
  std::optional<int> height;
  std::optional<std::string> title;
  io::AxisScale axis = io::AxisScale::linear;
  std::optional<double> fmin;
  std::optional<double> fmax;
  double top_db = 80;
  /// One of these options that was given, if any was.
  std::string given;
};

void add_page_options(Command& command, PictureArguments& picture);
/// These two follow `add_page_options`.
void add_frequency_axis_options(Command& command, PictureArguments& picture);
void add_range_option(Command& command, PictureArguments& picture);

inline bool is_picture(const std::string& format) { return format == "png" || format == "svg"; }

/// Refuses these options for an output that is no picture.
void require_unused(const PictureArguments& picture, const std::string& format);

io::Page page_of(const PictureArguments& picture, const std::string& format, const Job& job,
                 std::int64_t channels);
/// For bins this far apart, up to half the rate, and with both sides from minus that.
io::Axis frequency_axis(const PictureArguments& picture, double bin_hertz, double rate,
                        bool both_sides = false);

}  // namespace hopsize::cli
