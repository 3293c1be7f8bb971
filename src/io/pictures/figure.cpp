#include "io/pictures/figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace hopsize::io {

// Distances are in units of the text's size, so a larger picture is the same picture, sharper.

Figure::Figure(const Page& page, const Theme& theme, std::int64_t channels, double side)
    : theme_(theme),
      title_(page.title),
      canvas_(page.format, page.width, page.height, theme.background),
      text_size_(std::round(std::max(std::min(page.width / 90.0, page.height / 22.0), 9.0))) {
  const double gap = text_size_;
  const double top = 2.8 * text_size_;
  const double pitch = (page.height - 3.9 * text_size_ - top + gap) / static_cast<double>(channels);
  for (int channel = 0; channel < channels; ++channel) {
    const double start = std::round(top + channel * pitch);
    panels_.push_back({std::round(5.6 * text_size_), start,
                       std::round(page.width - side * text_size_),
                       start + std::max(std::round(pitch - gap), 1.0)});
  }
  title_end_ = panels_[0].right;
}

double Figure::line_width() const { return std::max(std::round(text_size_ / 16), 1.0); }

std::vector<Tick> Figure::ticks_across(const Axis& axis) const {
  return axis.ticks((axis.scale == AxisScale::linear ? 5.5 : 3.2) * text_size_ /
                    panels_[0].width());
}

std::vector<Tick> Figure::ticks_up(const Axis& axis, const Box& box) const {
  return axis.ticks((axis.scale == AxisScale::linear ? 2.4 : 1.6) * text_size_ / box.height());
}

void Figure::draw_rule(Point from, double width, double height, Color color) {
  const double left = std::round(from.x - line_width() / 2);
  const double top = std::round(from.y - line_width() / 2);
  canvas_.fill(
      {left, top, left + std::round(width) + line_width(), top + std::round(height) + line_width()},
      color);
}

void Figure::draw_frame(const Box& box) {
  draw_rule({box.left, box.top}, box.width(), 0, theme_.ink);
  draw_rule({box.left, box.bottom}, box.width(), 0, theme_.ink);
  draw_rule({box.left, box.top}, 0, box.height(), theme_.ink);
  draw_rule({box.right, box.top}, 0, box.height(), theme_.ink);
}

void Figure::draw_grid(const Axis& across, const Axis& up) {
  for (const Box& panel : panels_) {
    for (const Tick& tick : ticks_across(across)) {
      draw_rule(place_of(panel, across, tick.value, up, up.high), 0, panel.height(), theme_.grid);
    }
    for (const Tick& tick : ticks_up(up, panel)) {
      draw_rule(place_of(panel, across, across.low, up, tick.value), panel.width(), 0, theme_.grid);
    }
  }
}

void Figure::draw_axes(const Axis& across, const Axis& up) {
  const double mark = std::round(0.35 * text_size_);
  for (const Box& panel : panels_) {
    draw_frame(panel);
    for (const Tick& tick : ticks_up(up, panel)) {
      const Point place = place_of(panel, across, across.low, up, tick.value);
      draw_rule({place.x - mark, place.y}, mark, 0, theme_.ink);
      canvas_.text({place.x - 2 * mark, place.y}, tick.label, text_style(1));
    }
    if (panels_.size() > 1) {
      const std::string name = fmt::format("channel {}", &panel - panels_.data());
      const double width = canvas_.text_width(name, text_size_) + text_size_;
      const Box tag = {panel.right - width, panel.top + line_width(), panel.right - line_width(),
                       panel.top + 1.5 * text_size_};
      canvas_.fill(tag, theme_.background);
      canvas_.text({tag.left + width / 2, tag.top + tag.height() / 2}, name, text_style(0.5));
    }
  }
  const Box& last = panels_.back();
  for (const Tick& tick : ticks_across(across)) {
    const Point place = place_of(last, across, tick.value, up, up.low);
    draw_rule(place, 0, mark, theme_.ink);
    canvas_.text({place.x, place.y + 1.2 * text_size_}, tick.label, text_style(0.5));
  }
  canvas_.text({last.left + last.width() / 2, last.bottom + 2.8 * text_size_}, across.title,
               text_style(0.5));
  canvas_.text({1.1 * text_size_, (panels_[0].top + last.bottom) / 2}, up.title,
               {text_size_, theme_.ink, 0.5, false});
}

void Figure::draw_color_bar(const Axis& axis) {
  const double left = panels_[0].right + text_size_;
  const Box bar = {left, panels_[0].top, left + text_size_, panels_.back().bottom};
  std::vector<Color> pixels;
  for (int row = 0; row < bar.height(); ++row) {
    pixels.insert(pixels.end(), static_cast<std::size_t>(bar.width()),
                  heat(1 - (row + 0.5) / bar.height()));
  }
  canvas_.image(bar, pixels);
  draw_frame(bar);
  const double mark = std::round(0.35 * text_size_);
  for (const Tick& tick : ticks_up(axis, bar)) {
    const double y = bar.bottom - axis.position(tick.value) * bar.height();
    draw_rule({bar.right, y}, mark, 0, theme_.ink);
    canvas_.text({bar.right + 2 * mark, y}, tick.label, text_style(0));
  }
  canvas_.text({bar.right + 4.4 * text_size_, bar.top + bar.height() / 2}, axis.title,
               {text_size_, theme_.ink, 0.5, false});
}

void Figure::draw_legend(const std::vector<std::string>& names, const std::vector<Color>& colors) {
  const double y = 1.5 * text_size_;
  for (std::size_t index = names.size(); index-- > 0;) {
    canvas_.text({title_end_, y}, names[index], text_style(1));
    title_end_ -= canvas_.text_width(names[index], text_size_) + 0.8 * text_size_;
    canvas_.disc({title_end_, y}, 0.4 * text_size_, colors[index]);
    title_end_ -= 1.6 * text_size_;
  }
}

std::string Figure::finish() {
  const double size = 1.15 * text_size_;
  const double room = title_end_ - panels_[0].left;
  constexpr std::size_t kLongest = 1000;
  std::string title = title_.substr(0, kLongest);
  const bool is_cut = title_.size() > kLongest || canvas_.text_width(title, size) > room;
  while (is_cut && !title.empty() && canvas_.text_width(title, size) > room - size) {
    // A whole character, with its continuation bytes.
    while (title.size() > 1 && (static_cast<unsigned char>(title.back()) & 0xc0U) == 0x80) {
      title.pop_back();
    }
    title.pop_back();
  }
  canvas_.text({panels_[0].left, 1.5 * text_size_}, title + (is_cut && room > size ? "\u2026" : ""),
               {size, theme_.ink, 0});
  return canvas_.finish();
}

}  // namespace hopsize::io
