#pragma once

#include <string>
#include <vector>

#include "io/pictures/axis.hpp"
#include "io/pictures/canvas.hpp"

namespace hopsize::io {

struct Page {
  PictureFormat format = PictureFormat::png;
  int width = 0;
  int height = 0;
  std::string title;
};

struct Theme {
  Color background = 0xffffff;
  Color ink = 0x1c1c22;
  Color grid = 0xe4e4ea;
};

/// A title over one panel for each channel. The panels share their axes.
class Figure {
 public:
  /// `side` is the room on the right, in units of the text's size.
  Figure(const Page& page, const Theme& theme, std::int64_t channels, double side);

  /// In whole pixels.
  [[nodiscard]] const std::vector<Box>& panels() const { return panels_; }
  [[nodiscard]] double text_size() const { return text_size_; }
  [[nodiscard]] TextStyle text_style(double anchor) const {
    return {text_size_, theme_.ink, anchor};
  }
  [[nodiscard]] double line_width() const;
  Canvas& canvas() { return canvas_; }

  void draw_grid(const Axis& across, const Axis& up);
  void draw_axes(const Axis& across, const Axis& up);
  /// The `heat` colours, beside the panels.
  void draw_color_bar(const Axis& axis);
  /// At the right end of the title's line.
  void draw_legend(const std::vector<std::string>& names, const std::vector<Color>& colors);
  std::string finish();

 private:
  [[nodiscard]] std::vector<Tick> ticks_across(const Axis& axis) const;
  [[nodiscard]] std::vector<Tick> ticks_up(const Axis& axis, const Box& box) const;
  void draw_frame(const Box& box);
  /// A crisp line that runs right or down from a point.
  void draw_rule(Point from, double width, double height, Color color);

  Theme theme_;
  std::string title_;
  Canvas canvas_;
  double text_size_;
  double title_end_ = 0;
  std::vector<Box> panels_;
};

/// Where a point of the two axes lies in a panel.
inline Point place_of(const Box& panel, const Axis& across, double x, const Axis& up, double y) {
  return {panel.left + across.position(x) * panel.width(),
          panel.bottom - up.position(y) * panel.height()};
}

}  // namespace hopsize::io
