// The predictive check: observations against replicates, in distribution, by prediction, and in a few
// statistics.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/iota.hpp"
#include "base/text.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/sections.hpp"

namespace halfturn::report {
namespace {

using Values = std::span<const double>;

constexpr Size half_page{1020, 480};
constexpr std::size_t curves_drawn = 40;
constexpr std::size_t most_bars = 30;
/// A statistic is flagged if fewer than this share of the replicates are as far out on its side.
constexpr double rare = 0.005;

template <class Term>
double weighted_mean(const Replicates& data, Values values, Term term) {
  double total = 0;
  double weight = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    total += data.weights[i] * term(values[i]);
    weight += data.weights[i];
  }
  return total / weight;
}

bool are_counts(Values values) {
  return std::ranges::all_of(values, [](double y) { return y >= 0 && y == std::floor(y); });
}

/// Points for the observations, and bars that hold 90% of the replicates. `measure` gives a height for each
/// place.
class Contrast {
 public:
  Contrast(const Replicates& data, Values places, const std::function<std::vector<double>(Values)>& measure) {
    const std::vector<double> seen = measure(data.observed);
    std::vector<double> heights(places.size() * data.count);
    for (std::size_t k = 0; k < data.count; ++k) {
      const std::vector<double> made = measure(data.data_set(k));
      for (std::size_t j = 0; j < places.size(); ++j) heights[j * data.count + k] = made[j];
    }
    for (std::size_t j = 0; j < places.size(); ++j) {
      const std::vector<double> ends =
          quantiles_of(Values(heights).subspan(j * data.count, data.count), {0.05, 0.95});
      points_.push_back({places[j], seen[j]});
      spans_.insert(spans_.end(), {{places[j], ends[0]}, {places[j], ends[1]}});
      low_ = std::min({low_, seen[j], ends[0]});
      high_ = std::max({high_, seen[j], ends[1]});
    }
  }

  std::string plot(const Axis& x, const std::vector<Tick>& ticks, const std::string& caption,
                   bool from_zero) const {
    const Axis y = Axis(low_, high_).widened(0.05);
    const Axis shown(from_zero ? 0 : y.low, y.high);
    Plot plot(half_page, x, shown, ticks, shown.ticks(6));
    plot.segments(spans_, "span");
    if (!from_zero) plot.horizontal(0, "zero");
    plot.dots(points_, "dots");
    return figure(caption, plot.finish(caption));
  }

 private:
  std::vector<Point> points_;
  std::vector<Point> spans_;
  double low_ = INFINITY;
  double high_ = -INFINITY;
};

std::string shortened(const std::string& name, std::size_t letters) {
  if (name.size() <= letters) return name;
  while (letters > 0 && is_continuation(name[letters])) --letters;
  return name.substr(0, letters) + "…";
}

/// The last bar takes all larger counts too.
std::string bar_plot(const Replicates& data, std::size_t bars) {
  std::vector<double> places(bars);
  fill_consecutive(places, 0);
  const double total = std::reduce(data.weights.begin(), data.weights.end());
  const Contrast shares(data, places, [&](Values values) {
    std::vector<double> heights(bars);
    for (std::size_t i = 0; i < values.size(); ++i) {
      heights[static_cast<std::size_t>(std::min<double>(values[i], bars - 1))] += data.weights[i] / total;
    }
    return heights;
  });
  const bool open = std::ranges::max(data.values) >= bars || std::ranges::max(data.observed) >= bars;
  const std::size_t step = bars <= 12 ? 1 : bars <= 30 ? 5 : 10;
  std::vector<Tick> ticks;
  for (std::size_t k = 0; k < bars; k += step) {
    ticks.push_back({places[k], data.categories.empty()
                                    ? std::to_string(k) + (open && k + 1 == bars ? "+" : "")
                                    : shortened(data.categories[k], 66 * step / bars)});
  }
  const std::string caption = fmt::format("The share of rows at each value of {}{}", data.label,
                                          open ? "; the last takes in all larger values" : "");
  return shares.plot({-0.5, bars - 0.5}, ticks, caption, true);
}

/// A long right tail is drawn on a logarithmic scale.
std::string density_plot(const Replicates& data, bool counts) {
  const std::vector<double> levels = quantiles_of(data.observed, {0, 0.5, 0.99});
  const double shift = counts ? 1 : 0;
  const bool logarithmic =
      levels[0] + shift > 0 && levels[2] > 8 * (levels[1] + shift) && std::ranges::min(data.values) >= 0;
  std::vector<std::vector<double>> sets{data.observed};
  const std::size_t drawn = std::min(curves_drawn, data.count);
  for (std::size_t k = 0; k < drawn; ++k) {
    const Values values = data.data_set(k * data.count / drawn);
    sets.emplace_back(values.begin(), values.end());
  }
  std::vector<double> ends;
  for (std::vector<double>& values : sets) {
    if (logarithmic)
      std::ranges::transform(values, values.begin(), [&](double y) { return std::log10(y + shift); });
    std::ranges::copy(quantiles_of(values, {0.001, 0.999}), std::back_inserter(ends));
  }
  const std::vector<double> usual = quantiles_of(ends, {0.15, 0.85});
  const Axis x(std::min(ends[0], usual[0]), std::max(ends[1], usual[1]));
  std::vector<std::vector<Point>> curves;
  std::vector<double> peaks;
  for (const std::vector<double>& values : sets) {
    curves.push_back(density_curve(values, data.weights, x));
    peaks.push_back(std::ranges::max(curves.back(), {}, &Point::y).y);
  }
  Plot plot(half_page, x,
            {0, std::min(std::ranges::max(peaks), 2 * std::max(peaks[0], quantiles_of(peaks, {0.5})[0]))},
            x.ticks(8), {});
  for (const std::vector<Point>& curve : std::span(curves).subspan(1)) plot.path(curve, "copy");
  plot.path(curves[0], "seen");
  const std::string name =
      logarithmic ? fmt::format("log10({}{})", data.label, counts ? " + 1" : "") : data.label;
  const std::string caption = fmt::format("The density of {}, and that of {} replicates", name, drawn);
  return figure(caption, plot.finish(caption));
}

/// Rows in the order of their predictions, cut into equal bins. Nothing if all are predicted alike.
std::string residual_plot(const Replicates& data) {
  const std::size_t rows = data.observed.size();
  const auto [least, most] = std::ranges::minmax(data.expected);
  if (data.prior || !(most > least) ||
      !std::isfinite(std::reduce(data.expected.begin(), data.expected.end())))
    return {};
  std::vector<std::size_t> order(rows);
  fill_consecutive(order, 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return data.expected[i]; });
  const std::size_t bins = std::min(rows, std::clamp<std::size_t>(rows / 25, 8, 20));
  const auto bin_means = [&](const auto& term) {
    std::vector<double> means(bins);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      double weight = 0;
      for (std::size_t rank = bin * rows / bins, end = (bin + 1) * rows / bins; rank < end; ++rank) {
        means[bin] += data.weights[order[rank]] * term(order[rank]);
        weight += data.weights[order[rank]];
      }
      means[bin] /= weight;
    }
    return means;
  };
  const std::vector<double> places = bin_means([&](std::size_t i) { return data.expected[i]; });
  const Contrast residuals(data, places, [&](Values values) {
    return bin_means([&](std::size_t i) {
      return (data.categories.empty() ? values[i] : values[i] == data.category ? 1 : 0) - data.expected[i];
    });
  });
  const Axis x = Axis(places.front(), places.back()).widened(0.05);
  const std::string name =
      data.categories.empty() ? data.label : "share of " + data.categories[data.category];
  return residuals.plot(x, x.ticks(8),
                        fmt::format("The mean residual against the predicted {}, in {} bins", name, bins),
                        false);
}

struct Measure {
  std::string name;
  std::function<double(Values)> of;
};

std::vector<Measure> measures_of(const Replicates& data, bool counts) {
  if (!data.categories.empty()) return {};
  const auto mean = [&data](Values values) { return weighted_mean(data, values, std::identity()); };
  if (counts && std::ranges::max(data.values) <= 1 && std::ranges::max(data.observed) <= 1)
    return {{"mean", mean}};
  const auto sd = [&data, mean](Values values) {
    return std::sqrt(weighted_mean(
        data, values, [centre = mean(values)](double y) { return (y - centre) * (y - centre); }));
  };
  const Measure zeros{"share of zeros", [&data](Values values) {
                        return weighted_mean(data, values, [](double y) { return y == 0 ? 1 : 0; });
                      }};
  const Measure least{"smallest value", [](Values values) { return std::ranges::min(values); }};
  return {{"mean", mean},
          {"standard deviation", sd},
          counts && least.of(data.observed) == 0 ? zeros : least,
          {"largest value", [](Values values) { return std::ranges::max(values); }}};
}

/// Adds to `misses` if the observed value is rare among the replicates.
std::string measure_plot(const Replicates& data, const Measure& measure, std::vector<std::string>& misses) {
  constexpr std::size_t bins = 24;
  const double seen = measure.of(data.observed);
  std::vector<double> made(data.count);
  for (std::size_t k = 0; k < data.count; ++k) made[k] = measure.of(data.data_set(k));
  const std::vector<double> levels = quantiles_of(made, {0.01, 0.05, 0.95, 0.99});
  const Axis x = Axis(std::min(seen, levels[0]), std::max(seen, levels[3])).widened(0.08);
  std::vector<double> heights(bins);
  for (const double value : made) {
    if (value >= x.low && value < x.high)
      ++heights[std::min(bins - 1, static_cast<std::size_t>(bins * x.share(value)))];
  }
  Plot plot({500, 260}, x, {0, std::max(1.0, std::ranges::max(heights))}, x.ticks(5), {});
  plot.bars(heights, 0, "band");
  plot.vertical(seen, "seen");
  const auto as_high = std::ranges::count_if(made, [&](double value) { return !(value < seen); });
  const auto as_low = std::ranges::count_if(made, [&](double value) { return !(value > seen); });
  if (data.count >= 1 / rare && std::min(as_high, as_low) < rare * data.count) {
    misses.push_back(fmt::format("{} ({} observed, {} to {} replicated)", measure.name, brief(seen),
                                 brief(levels[1]), brief(levels[2])));
  }
  const std::string caption = fmt::format("The {}: {}", measure.name, brief(seen));
  return figure(caption, plot.finish(caption));
}

std::string distribution_plot(const Replicates& data, bool counts) {
  if (!data.categories.empty()) return bar_plot(data, data.categories.size());
  const double bars = std::max(2.0, std::ceil(quantiles_of(data.observed, {0.99})[0]) + 1);
  return counts && bars <= most_bars ? bar_plot(data, static_cast<std::size_t>(bars))
                                     : density_plot(data, counts);
}

std::string introduction(const Replicates& data) {
  const std::size_t rows = data.observed.size();
  return fmt::format(
      "The model made up {} data sets like the real one, each from one draw of the {}{}. Blue shows these "
      "replicates (a bar holds 90% of them), and the bold lines and dots the observations, which should {}.",
      data.count, data.prior ? "prior" : "posterior",
      rows < data.all_rows
          ? fmt::format(", for a sample of {} of its {} rows", grouped(rows), grouped(data.all_rows))
          : "",
      data.prior ? "lie within their range" : "look like one more replicate");
}

}  // namespace

Finding check_section(const Replicates& data) {
  const bool counts = are_counts(data.observed) && are_counts(data.values);
  std::vector<std::string> misses;
  std::string measures;
  for (const Measure& measure : measures_of(data, counts)) measures += measure_plot(data, measure, misses);
  Finding finding{element("p", introduction(data), "soft") +
                  wrap("div", distribution_plot(data, counts) + residual_plot(data), "grid halves") +
                  wrap("div", measures, "grid quarters")};
  if (misses.empty()) return finding;
  finding.conclusion =
      fmt::format("The model does not reproduce the data's {}. {}", fmt::join(misses, ", nor its "),
                  data.prior ? "Its priors are at odds with the data."
                             : "If that matters to your question, try another family or more predictors.");
  return finding;
}

}  // namespace halfturn::report
