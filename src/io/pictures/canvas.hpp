#pragma once

#include <cairo.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace hopsize::io {

enum class PictureFormat { png, svg };

/// 0xRRGGBB.
using Color = std::uint32_t;

/// From near black at 0 through violet and red to pale yellow at 1. Lightness rises evenly, so
/// equal steps look equal, also in grey.
Color heat(double share);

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
  /// Cairo holds the address of `svg_`.
  Canvas(Canvas&&) = delete;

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
  using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

  cairo_t* with(Color color);
  void trace(std::span<const Point> points);
  /// A file's name need not be UTF-8, which Cairo demands.
  [[nodiscard]] std::string drawable(std::string words) const;

  PictureFormat format_;
  std::string svg_;
  Surface surface_;
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> pen_;
};

}  // namespace hopsize::io
