// The section on leave-one-out cross-validation.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/sections.hpp"

namespace halfturn::report {
namespace {

/// The largest k of each stretch of rows stands for the stretch.
std::string pareto_plot(const Loo& loo) {
  const std::size_t stretch = loo.points.size() / 1000 + 1;
  std::vector<Point> good;
  std::vector<Point> bad;
  double low = 0;
  double high = 0.8;
  for (std::size_t first = 0; first < loo.points.size(); first += stretch) {
    const auto points = std::span(loo.points).subspan(first, std::min(stretch, loo.points.size() - first));
    const LooPoint worst = std::ranges::max(
        points, {}, [](const LooPoint& point) { return std::fmax(point.pareto_k, -INFINITY); });
    if (std::isnan(worst.pareto_k)) continue;
    (worst.pareto_k > loo.k_limit ? bad : good).push_back({static_cast<double>(worst.row), worst.pareto_k});
    low = std::min(low, worst.pareto_k);
    high = std::max(high, std::min(worst.pareto_k, 5.0));
  }
  const Axis x(0, loo.points.back().row + 1.0);
  const Axis y = Axis(low, high).widened(0.05);
  Plot plot({2080, 360}, x, y, x.ticks(std::min<std::size_t>(10, loo.points.size() + 1)), y.ticks(6));
  plot.horizontal(loo.k_limit, "zero");
  plot.dots(good, "dots fine");
  plot.dots(bad, "dots bad");
  const std::string caption = fmt::format(
      "Pareto k by row{}: how much each observation sways the fit. Above the dashed line its estimate is "
      "unreliable.",
      stretch > 1 ? fmt::format(" (the largest of every {})", stretch) : "");
  return figure(caption, plot.finish(caption));
}

}  // namespace

Finding loo_section(const Loo& loo) {
  const std::string tiles =
      tile("elpd_loo", fmt::format("{:.1f}", loo.elpd.value),
           fmt::format("± {:.1f}; higher is better", loo.elpd.se)) +
      tile("p_loo", fmt::format("{:.1f}", loo.p.value), "effective parameters") +
      tile("Unreliable", grouped(loo.unreliable), "of " + grouped(loo.points.size()) + " observations",
           loo.unreliable > 0 ? "care" : "");
  return {element("p",
                  "How well the model predicts each observation when that one is left out. To set it beside "
                  "another model of the same data, use 'halfturn compare'.",
                  "soft") +
              wrap("div", tiles, "tiles") + pareto_plot(loo),
          loo.unreliable > 0 ? std::string(loo.warnings.back()) : ""};
}

}  // namespace halfturn::report
