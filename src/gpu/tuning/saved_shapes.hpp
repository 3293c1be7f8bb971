#pragma once

// The shapes that `hopsize tune` has saved. The file starts with the line "hopsize-shapes 1", or 2.
// Each other line holds describe_hardware's text, a tab, and a TunedShape's.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/launch/context.hpp"

namespace hopsize::gpu {

struct SavedShape {
  std::string hardware;
  TunedShape tuned;
};

/// $HOPSIZE_SHAPES_FILE, else hopsize/shapes.txt in $XDG_CONFIG_HOME or ~/.config. May be empty.
std::filesystem::path shapes_file();

/// None if there is no such file. Throws a DeviceError that names a line which it cannot read.
std::vector<SavedShape> read_shapes(const std::filesystem::path& file);
std::string shapes_text(const std::vector<SavedShape>& shapes);

/// Replaces the hardware's shape for that request, and its other layout's if the radices differ.
void add_shape(std::vector<SavedShape>& shapes, const SavedShape& added);

/// What an open device's engine goes by: its saved shapes before all others.
ShapeChooser saved_shape_chooser(std::string_view backend, int index, const Limits& limits);

}  // namespace hopsize::gpu
