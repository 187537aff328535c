// Small plots in SVG, with whole-number coordinates to keep them short.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace halfturn::report {

struct Tick {
  double value;
  std::string label;
};

/// A range of finite values, which is never empty.
struct Axis {
  Axis(double from, double to);
  /// With a margin of this share of the range at each end.
  Axis widened(double share) const { return {low - share * (high - low), high + share * (high - low)}; }
  /// 0 at the low end and 1 at the high; values beyond them stay at the ends.
  double share(double value) const;
  /// At round values, and fewer if their labels are long.
  std::vector<Tick> ticks(std::size_t most) const;

  double low;
  double high;
};

struct Point {
  double x;
  double y;
};

/// In units of about half a pixel.
struct Size {
  int width = 660;
  int height = 240;
};

/// Each `style` is a class of the style sheet.
class Plot {
 public:
  Plot(Size size, Axis x, Axis y, const std::vector<Tick>& x_ticks, const std::vector<Tick>& y_ticks);

  /// A line through the points, or the shape that they enclose if the style fills.
  void path(std::span<const Point> points, std::string_view style);
  /// A line between each two points.
  void segments(std::span<const Point> ends, std::string_view style);
  void dots(std::span<const Point> points, std::string_view style);
  /// Bars of equal width that span the x axis and stand on `base`.
  void bars(std::span<const double> heights, double base, std::string_view style);
  void horizontal(double y, std::string_view style);
  void vertical(double x, std::string_view style);

  /// `description` is read to those who cannot see the plot.
  std::string finish(std::string_view description) const;

 private:
  int across(double x) const;
  int down(double y) const;

  Size size_;
  Axis x_;
  Axis y_;
  int left_ = 24;
  std::string html_;
};

/// A kernel estimate across the axis. `weights` may be empty.
std::vector<Point> density_curve(std::span<const double> values, std::span<const double> weights, Axis axis);

/// Of the finite values, interpolated; NaN if there is none.
std::vector<double> quantiles_of(std::span<const double> values, std::vector<double> probabilities);

}  // namespace halfturn::report
