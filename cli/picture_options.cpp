#include "picture_options.hpp"

#include <algorithm>

#include "values.hpp"

namespace hopsize::cli {
namespace {

void add(Command& command, PictureArguments& picture, Option option) {
  option.read = [&picture, name = option.names, read = option.read](const std::string& text) {
    picture.given = name;
    read(text);
  };
  command.add(option);
}

}  // namespace

void add_page_options(Command& command, PictureArguments& picture) {
  constexpr int kMostPixels = 8192;
  command.heading("Picture");
  add(command, picture,
      {"--width", "N", "In pixels; default: 1600", into(picture.width, 320, kMostPixels)});
  add(command, picture,
      {"--height", "N", "Default: 600, and 300 more for each further channel",
       into(picture.height, 160, kMostPixels)});
  add(command, picture,
      {"--title", "TEXT", "Default: the input's name",
       [&picture](const std::string& text) { picture.title = text; }});
}

void add_frequency_axis_options(Command& command, PictureArguments& picture) {
  add(command, picture,
      {"--axis", "A", "The frequency axis: linear (default), log or mel",
       into_choice<io::AxisScale>(picture.axis, detail::name_list("linear", "log", "mel"))});
  add(command, picture, {"--fmin", "HZ", "Where it starts", into(picture.fmin)});
  add(command, picture,
      {"--fmax", "HZ", "Where it ends; default: half the rate", into(picture.fmax)});
}

void add_range_option(Command& command, PictureArguments& picture) {
  add(command, picture,
      {"--top-db", "DB", "The range shown below the loudest point; default: 80",
       [&picture](const std::string& text) {
         picture.top_db = parse_number(text);
         detail::require(picture.top_db >= 1 && picture.top_db <= 300, "must be from 1 to 300");
       }});
}

void require_unused(const PictureArguments& picture, const std::string& format) {
  detail::require(picture.given.empty() || is_picture(format), picture.given,
                  " is for pictures, so the output must be .png or .svg");
}

io::Page page_of(const PictureArguments& picture, const std::string& format, const Job& job,
                 std::int64_t channels) {
  constexpr std::int64_t kMostChannels = 16;
  detail::require(channels <= kMostChannels, "a picture shows at most ", kMostChannels,
                  " channels, but there are ", channels, "; pick one with --channel");
  return {format == "svg" ? io::PictureFormat::svg : io::PictureFormat::png, picture.width,
          picture.height.value_or(300 * (static_cast<int>(channels) + 1)),
          picture.title.value_or(job.task.input == "-" ? "" : job.task.input.filename().string())};
}

io::Axis frequency_axis(const PictureArguments& picture, double bin_hertz, double rate,
                        bool both_sides) {
  const bool is_log = picture.axis == io::AxisScale::log;
  const double high = std::min(picture.fmax.value_or(rate), rate / 2);
  if (both_sides && picture.axis == io::AxisScale::linear) {
    const double start = std::max(picture.fmin.value_or(-rate), -rate / 2);
    detail::require(start < high, "the frequency axis runs from ", start, " to ", high,
                    " Hz, but must rise");
    return {"Frequency (Hz)", start, high, io::Unit::hertz};
  }
  const double low = picture.fmin.value_or(is_log ? std::min(bin_hertz, high / 2) : 0);
  detail::require(low < high && (is_log ? low > 0 : low >= 0), "the frequency axis runs from ", low,
                  " to ", high, " Hz, but must rise, and start ",
                  is_log ? "above 0" : "at 0 or above");
  return {"Frequency (Hz)", low, high, io::Unit::hertz, picture.axis};
}

}  // namespace hopsize::cli
