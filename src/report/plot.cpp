// Axes, paths and density estimates.
#include "report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "predict/selection.hpp"
#include "report/html.hpp"

namespace halfturn::report {
namespace {

constexpr int top_margin = 12;
constexpr int bottom_margin = 36;
constexpr int right_margin = 24;
constexpr int letter_width = 14;

std::string tick_label(double value, double step, double largest) {
  const int place = static_cast<int>(std::floor(std::log10(step) + 1e-9));
  if (value == 0) return "0";
  if (place >= -5 && largest < 1e7) return fmt::format("{:.{}f}", value, std::max(0, -place));
  const int digits = static_cast<int>(std::floor(std::log10(largest))) - place + 1;
  return fmt::format("{:.{}g}", value, std::clamp(digits, 1, 15));
}

/// Silverman's rule, in bins, from the quartiles of a histogram.
double bandwidth_of(std::span<const double> bins, std::size_t count) {
  double total = 0;
  for (const double mass : bins) total += mass;
  double between = 0;
  double below = 0;
  for (const double mass : bins) {
    below += mass;
    between += below > 0.25 * total && below < 0.75 * total ? 1 : 0;
  }
  return std::max(1.5, 0.8 * between * std::pow(count, -0.2));
}

}  // namespace

Axis::Axis(double from, double to)
    : low(std::isnan(from) ? 0 : std::clamp(from, -1e300, 1e300)),
      high(std::isnan(to) ? 0 : std::clamp(to, -1e300, 1e300)) {
  if (high - low > std::max(1e-13 * std::abs(low), 1e-290)) return;
  const double margin = std::abs(low) < 1e-280 ? 1 : std::abs(low) / 10;
  high = low + margin;
  low -= margin;
}

double Axis::share(double value) const {
  return std::isnan(value) ? 0 : std::clamp((value - low) / (high - low), 0.0, 1.0);
}

std::vector<Tick> Axis::ticks(std::size_t most) const {
  const double least_step = (high - low) / most;
  const double power = std::pow(10, std::floor(std::log10(least_step)));
  const double ratio = least_step / power;
  const double step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
  std::vector<Tick> ticks;
  std::size_t letters = 0;
  for (auto k = static_cast<long long>(std::ceil(low / step)); k * step <= high && ticks.size() <= most;
       ++k) {
    ticks.push_back({k * step, tick_label(k * step, step, std::max(-low, high))});
    letters += ticks.back().label.size();
  }
  if (letters <= 6 * most) return ticks;
  for (std::size_t k = 1; k < ticks.size(); ++k) ticks.erase(ticks.begin() + k);
  return ticks;
}

Plot::Plot(Size size, Axis x, Axis y, const std::vector<Tick>& x_ticks, const std::vector<Tick>& y_ticks)
    : size_(size), x_(x), y_(y) {
  for (const Tick& tick : y_ticks)
    left_ = std::max({left_, 72, letter_width * static_cast<int>(tick.label.size()) + 12});
  std::string axes = fmt::format("M{} {}H{}", left_, down(y.low), across(x.high));
  for (const Tick& tick : x_ticks) {
    axes += fmt::format("M{} {}v8", across(tick.value), down(y.low));
    const int half = letter_width * std::min(20, static_cast<int>(tick.label.size())) / 2;
    html_ += fmt::format(R"(<text x="{}" y="{}">{}</text>)",
                         std::clamp(across(tick.value), half, size.width - half), size.height - 6,
                         escape(tick.label));
  }
  for (const Tick& tick : y_ticks) {
    axes += fmt::format("M{} {}H{}", left_ - 4, down(tick.value), across(x.high));
    html_ += fmt::format(R"(<text class="end" x="{}" y="{}">{}</text>)", left_ - 10, down(tick.value) + 7,
                         escape(tick.label));
  }
  html_ += fmt::format(R"(<path class="axis" d="{}"/>)", axes);
}

int Plot::across(double x) const {
  return left_ + static_cast<int>(std::lround(x_.share(x) * (size_.width - right_margin - left_)));
}

int Plot::down(double y) const {
  return top_margin +
         static_cast<int>(std::lround((1 - y_.share(y)) * (size_.height - bottom_margin - top_margin)));
}

void Plot::path(std::span<const Point> points, std::string_view style) {
  if (points.size() < 2) return;
  int x = across(points[0].x);
  int y = down(points[0].y);
  html_ += fmt::format(R"(<path class="{}" d="M{} {}l0 0)", style, x, y);
  for (const Point& point : points) {
    const int dx = across(point.x) - x;
    const int dy = down(point.y) - y;
    if (dx != 0 || dy != 0) html_ += fmt::format("{: }{: }", dx, dy);
    x += dx;
    y += dy;
  }
  html_ += "\"/>";
}

void Plot::segments(std::span<const Point> ends, std::string_view style) {
  // Segments that fall on the same place are written once, which bounds the size of a crowded plot.
  std::vector<std::string> moves;
  for (std::size_t k = 0; k + 1 < ends.size(); k += 2) {
    const int x = across(ends[k].x);
    const int y = down(ends[k].y);
    moves.push_back(fmt::format("M{} {}l{}{: }", x, y, across(ends[k + 1].x) - x, down(ends[k + 1].y) - y));
  }
  std::ranges::sort(moves);
  moves.erase(std::ranges::unique(moves).begin(), moves.end());
  if (moves.empty()) return;
  html_ += fmt::format(R"(<path class="{}" d=")", style);
  for (const std::string& move : moves) html_ += move;
  html_ += "\"/>";
}

void Plot::dots(std::span<const Point> points, std::string_view style) {
  std::vector<Point> ends;
  for (const Point& point : points) ends.insert(ends.end(), 2, point);
  segments(ends, style);
}

void Plot::bars(std::span<const double> heights, double base, std::string_view style) {
  std::vector<Point> outline{{x_.low, base}};
  for (std::size_t k = 0; k < heights.size(); ++k) {
    outline.push_back({outline.back().x, base + heights[k]});
    outline.push_back({std::lerp(x_.low, x_.high, (k + 1.0) / heights.size()), base + heights[k]});
  }
  outline.push_back({x_.high, base});
  path(outline, style);
}

void Plot::horizontal(double y, std::string_view style) {
  if (y >= y_.low && y <= y_.high) path(std::vector<Point>{{x_.low, y}, {x_.high, y}}, style);
}

void Plot::vertical(double x, std::string_view style) {
  path(std::vector<Point>{{x, y_.low}, {x, y_.high}}, style);
}

std::string Plot::finish(std::string_view description) const {
  return fmt::format("<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{}\">{}</svg>\n", size_.width,
                     size_.height, escape(description), html_);
}

std::vector<Point> density_curve(std::span<const double> values, std::span<const double> weights, Axis axis) {
  constexpr int count = 240;
  std::vector<double> bins(count);
  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double weight = weights.empty() ? 1 : weights[i];
    total += weight;
    if (values[i] >= axis.low && values[i] <= axis.high) {
      bins[std::min(count - 1, static_cast<int>(axis.share(values[i]) * count))] += weight;
    }
  }
  const double width = bandwidth_of(bins, values.size());
  const int reach = std::min(count - 1, static_cast<int>(4 * width));
  std::vector<double> bell(reach + 1);
  for (int k = 0; k <= reach; ++k) bell[k] = std::exp(-0.5 * k * k / (width * width)) / (width * total);
  std::vector<Point> curve;
  for (int at = 1; at < count; at += 3) {
    double height = 0;
    // The ends reflect, so that a density that is highest at its bound is drawn so.
    for (int k = at - reach; k <= at + reach; ++k) {
      height += bell[std::abs(k - at)] * bins[k < 0 ? -1 - k : k >= count ? 2 * count - 1 - k : k];
    }
    curve.push_back({std::lerp(axis.low, axis.high, (at + 0.5) / count), height});
  }
  return curve;
}

std::vector<double> quantiles_of(std::span<const double> values, std::vector<double> probabilities) {
  std::vector<double> finite(values.begin(), values.end());
  std::erase_if(finite, [](double value) { return !std::isfinite(value); });
  if (finite.empty()) return std::vector<double>(probabilities.size(), NAN);
  prediction::Selection selection;
  selection.take(finite);
  selection.quantiles(probabilities);
  return probabilities;
}

}  // namespace halfturn::report
