#include "gpu/tuning/saved_shapes.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "base/message.hpp"
#include "base/process.hpp"

namespace hopsize::gpu {
namespace {

/// Version 2 has shapes whose parts take turns.
constexpr std::array<std::string_view, 2> kHeaders = {"hopsize-shapes 1", "hopsize-shapes 2"};
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

std::filesystem::path shapes_file() {
  return detail::user_path("HOPSIZE_SHAPES_FILE", detail::UserFolder::config, "hopsize/shapes.txt");
}

std::vector<SavedShape> read_shapes(const std::filesystem::path& file) {
  std::vector<SavedShape> shapes;
  std::ifstream lines(file);
  int number = 0;
  try {
    for (std::string line; std::getline(lines, line);) {
      line.erase(line.find_last_not_of(" \t\r") + 1);
      if (++number == 1) {
        const std::size_t start = line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
        detail::require(std::ranges::count(kHeaders, line.substr(start)) > 0, "it must be \"",
                        kHeaders[0], "\" or \"", kHeaders[1], "\"");
      } else if (!line.empty()) {
        const std::size_t tab = line.rfind('\t');
        detail::require(tab != std::string::npos, "a tab must follow the hardware's name");
        shapes.push_back({line.substr(0, tab), parse_tuned_shape(line.substr(tab + 1))});
      }
    }
  } catch (const std::invalid_argument& error) {
    throw DeviceError(detail::message("cannot use line ", number, " of the tuned shapes in ", file,
                                      ": ", error.what()));
  }
  return shapes;
}

std::string shapes_text(const std::vector<SavedShape>& shapes) {
  const bool has_turns = std::ranges::any_of(
      shapes, [](const SavedShape& saved) { return saved.tuned.shape.parts_take_turns; });
  std::string text = detail::message(kHeaders[has_turns ? 1 : 0], "\n");
  for (const auto& [hardware, tuned] : shapes) {
    text += detail::message(hardware, "\t", to_text(tuned), "\n");
  }
  return text;
}

void add_shape(std::vector<SavedShape>& shapes, const SavedShape& added) {
  const TunedShape& winner = added.tuned;
  std::erase_if(shapes, [&](const SavedShape& old) {
    return old.hardware == added.hardware && old.tuned.has_transform_of(winner.use, winner.n_fft) &&
           (old.tuned.frames_contiguous == winner.frames_contiguous ||
            !old.tuned.shape.has_radices_of(winner.shape));
  });
  shapes.push_back(added);
}

ShapeChooser saved_shape_chooser(std::string_view backend, int index, const Limits& limits) {
  const std::vector<SavedShape> shapes = read_shapes(shapes_file());
  const std::string hardware = shapes.empty() ? "" : describe_hardware(backend, index);
  std::vector<TunedShape> own;
  for (const SavedShape& saved : shapes) {
    if (saved.hardware == hardware) {
      own.push_back(saved.tuned);
    }
  }
  return [own, limits](const TileRequest& request) { return tile_shapes(request, limits, own); };
}

}  // namespace hopsize::gpu
