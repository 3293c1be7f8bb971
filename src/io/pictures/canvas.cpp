#include "io/pictures/canvas.hpp"

#include <cairo-svg.h>
#include <png.h>

#include <algorithm>
#include <numbers>
#include <stdexcept>

#include "io/pictures/font.hpp"

namespace hopsize::io {
namespace {

cairo_status_t append(void* text, const unsigned char* bytes, unsigned count) {
  static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), count);
  return CAIRO_STATUS_SUCCESS;
}

void check(cairo_status_t status) {
  if (status != CAIRO_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cannot draw: ") + cairo_status_to_string(status));
  }
}

/// Cairo's own writer compresses so hard that it takes longer than the analysis.
std::string encode_png(cairo_surface_t* surface) {
  struct Writer {
    png_structp png = png_create_write_struct(
        PNG_LIBPNG_VER_STRING, nullptr,
        [](png_structp /*png*/, const char* reason) {
          throw std::runtime_error(std::string("cannot encode the picture: ") + reason);
        },
        nullptr);
    png_infop info = png_create_info_struct(png);
    ~Writer() { png_destroy_write_struct(&png, &info); }
  } writer;
  if (writer.info == nullptr) {
    throw std::bad_alloc();
  }
  std::string bytes;
  const auto write = [](png_structp png, png_bytep data, std::size_t count) {
    append(png_get_io_ptr(png), data, count);
  };
  png_set_write_fn(writer.png, &bytes, write, [](png_structp /*png*/) {});
  png_set_compression_level(writer.png, 1);
  png_set_filter(writer.png, 0, PNG_FILTER_NONE);
  const int height = cairo_image_surface_get_height(surface);
  png_set_IHDR(writer.png, writer.info, cairo_image_surface_get_width(surface), height, 8,
               PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_write_info(writer.png, writer.info);
  // A pixel is a little-endian word.
  png_set_filler(writer.png, 0, PNG_FILLER_AFTER);
  png_set_bgr(writer.png);
  const png_byte* row = cairo_image_surface_get_data(surface);
  for (int y = 0; y < height; ++y, row += cairo_image_surface_get_stride(surface)) {
    png_write_row(writer.png, row);
  }
  png_write_end(writer.png, writer.info);
  return bytes;
}

}  // namespace

Canvas::Canvas(PictureFormat format, int width, int height, Color background)
    : format_(format),
      surface_(format == PictureFormat::svg
                   ? cairo_svg_surface_create_for_stream(append, &svg_, width, height)
                   : cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height),
               cairo_surface_destroy),
      pen_(cairo_create(surface_.get()), cairo_destroy) {
  cairo_t* pen = with(background);
  if (format == PictureFormat::svg) {
    cairo_svg_surface_set_document_unit(surface_.get(), CAIRO_SVG_UNIT_PX);
  }
  cairo_paint(pen);
  cairo_set_font_face(pen, built_in_font());
  cairo_font_options_t* options = cairo_font_options_create();
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
  cairo_set_font_options(pen, options);
  cairo_font_options_destroy(options);
  cairo_set_line_join(pen, CAIRO_LINE_JOIN_ROUND);
}

cairo_t* Canvas::with(Color color) {
  const auto part = [&](unsigned shift) { return (color >> shift & 0xffU) / 255.0; };
  cairo_set_source_rgb(pen_.get(), part(16), part(8), part(0));
  return pen_.get();
}

void Canvas::trace(std::span<const Point> points) {
  cairo_new_path(pen_.get());
  for (const Point& point : points) {
    cairo_line_to(pen_.get(), point.x, point.y);
  }
}

std::string Canvas::drawable(std::string words) const {
  cairo_glyph_t* glyphs = nullptr;
  int count = 0;
  const cairo_status_t status =
      cairo_scaled_font_text_to_glyphs(cairo_get_scaled_font(pen_.get()), 0, 0, words.c_str(), -1,
                                       &glyphs, &count, nullptr, nullptr, nullptr);
  cairo_glyph_free(glyphs);
  std::ranges::replace_if(
      words,
      [&](unsigned char byte) {
        return byte < ' ' || (byte > '~' && status != CAIRO_STATUS_SUCCESS);
      },
      '?');
  return words;
}

void Canvas::fill(const Box& box, Color color) {
  cairo_t* pen = with(color);
  cairo_rectangle(pen, box.left, box.top, box.width(), box.height());
  cairo_fill(pen);
}

void Canvas::fill(std::span<const Point> outline, Color color) {
  trace(outline);
  cairo_fill(with(color));
}

void Canvas::stroke(std::span<const Point> points, Color color, double width) {
  trace(points);
  cairo_set_line_width(pen_.get(), width);
  cairo_stroke(with(color));
}

void Canvas::disc(Point center, double radius, Color color) {
  cairo_t* pen = with(color);
  cairo_new_path(pen);
  cairo_arc(pen, center.x, center.y, radius, 0, 2 * std::numbers::pi);
  cairo_fill(pen);
}

void Canvas::image(const Box& box, std::span<const Color> pixels) {
  // Cairo only reads them, and copies what it still needs when the surface is finished.
  auto* bytes = reinterpret_cast<unsigned char*>(const_cast<Color*>(pixels.data()));
  const auto width = static_cast<int>(box.width());
  const Surface source(
      cairo_image_surface_create_for_data(bytes, CAIRO_FORMAT_RGB24, width,
                                          static_cast<int>(box.height()), 4 * width),
      cairo_surface_destroy);
  check(cairo_surface_status(source.get()));
  cairo_set_source_surface(pen_.get(), source.get(), box.left, box.top);
  cairo_paint(pen_.get());
  cairo_surface_finish(source.get());
}

double Canvas::text_width(const std::string& words, double size) {
  cairo_set_font_size(pen_.get(), size);
  cairo_text_extents_t extents = {};
  cairo_text_extents(pen_.get(), drawable(words).c_str(), &extents);
  return extents.x_advance;
}

void Canvas::text(Point place, const std::string& words, const TextStyle& style) {
  constexpr double kHalfDigitHeight = 0.36;
  const double width = text_width(words, style.size);
  cairo_t* pen = with(style.color);
  cairo_save(pen);
  cairo_translate(pen, place.x, place.y);
  cairo_rotate(pen, style.upright ? 0 : -std::numbers::pi / 2);
  cairo_move_to(pen, -style.anchor * width, kHalfDigitHeight * style.size);
  cairo_show_text(pen, drawable(words).c_str());
  cairo_restore(pen);
  cairo_new_path(pen);
}

std::string Canvas::finish() {
  check(cairo_status(pen_.get()));
  cairo_surface_t* surface = surface_.get();
  if (format_ == PictureFormat::png) {
    cairo_surface_flush(surface);
    return encode_png(surface);
  }
  cairo_surface_finish(surface);
  check(cairo_surface_status(surface));
  return std::move(svg_);
}

}  // namespace hopsize::io
