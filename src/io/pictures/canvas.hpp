#pragma once

#include <memory>
#include <span>
#include <string>

#include "io/pictures/colors.hpp"

namespace hopsize::io {

enum class PictureFormat { png, svg };

/// In pixels from the top left corner.
struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  [[nodiscard]] double width() const { return right - left; }
  [[nodiscard]] double height() const { return bottom - top; }
  [[nodiscard]] bool meets(const Box& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
};

struct TextStyle {
  double size = 0;
  Color color = 0;
  /// The share of the text's width that lies before its place. Its height is centred.
  double anchor = 0.5;
  bool upright = true;
};

/// A Cairo surface. Text becomes outlines, so no string reaches an SVG as markup.
class Canvas {
 public:
  Canvas(PictureFormat format, int width, int height, Color background);
  ~Canvas();

  void fill(const Box& box, Color color);
  void fill(std::span<const Point> outline, Color color);
  void stroke(std::span<const Point> points, Color color, double width);
  void disc(Point center, double radius, Color color);
  /// One colour for each pixel of the box, row by row.
  void image(const Box& box, std::span<const Color> pixels);
  void text(Point place, const std::string& words, const TextStyle& style);
  [[nodiscard]] double text_width(const std::string& words, double size);

  /// The file's bytes.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hopsize::io
