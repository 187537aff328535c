// Density, trace and rank plots of the parameters that most deserve a look.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/warnings.hpp"
#include "base/iota.hpp"
#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "halfturn/random.hpp"
#include "model/column_names.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/sections.hpp"

namespace halfturn::report {
namespace {

constexpr std::size_t most_chains = 8;
constexpr std::size_t usual_parameters = 12;
constexpr std::size_t most_named = 200;
constexpr std::size_t worst_of_each = 2;
constexpr std::size_t rank_bins = 20;

using Indices = std::vector<std::size_t>;

void add_new(Indices& chosen, std::size_t index, std::size_t limit) {
  if (chosen.size() < limit && std::ranges::count(chosen, index) == 0) chosen.push_back(index);
}

Indices named_columns(const Subject& subject, std::span<const std::string> names) {
  const std::vector<Column>& columns = subject.fit.draws.columns();
  std::vector<std::string> shown(columns.size());
  std::ranges::transform(columns, shown.begin(), display_name);
  Indices chosen;
  for (const std::string& name : names) {
    const bool exact = std::ranges::count(shown, name) > 0;
    const std::size_t before = chosen.size();
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const bool within =
          columns[k].name == name || variable_of(columns[k].name) == name || shown[k].starts_with(name + '[');
      if (exact ? shown[k] == name : within) chosen.push_back(k);
    }
    if (chosen.size() > before) continue;
    throw InputError(
        fmt::format("The fit has no parameter {}. The nearest names are {}.", quote(name),
                    nearest_names(name, std::vector<std::string_view>(shown.begin(), shown.end()))));
  }
  if (chosen.size() <= most_named) return chosen;
  throw InputError(
      fmt::format("That is {} parameters to plot, and a report takes {}. Name single entries, such as {}.",
                  chosen.size(), most_named, quote(shown[chosen.back()])));
}

/// All, if they are few. Otherwise the worst mixed, and then some of each block, the short blocks first.
Indices usual_columns(const Subject& subject) {
  const std::vector<ColumnSummary>& all = subject.summary.columns;
  Indices order(all.size());
  fill_consecutive(order, 0);
  if (all.size() <= usual_parameters) return order;
  Indices chosen;
  const auto add_worst = [&](auto badness) {
    const auto of = [&](std::size_t k) { return std::fmax(badness(all[k]), -INFINITY); };
    std::ranges::partial_sort(order, order.begin() + worst_of_each, std::greater(), of);
    for (const std::size_t k : std::span(order).first(worst_of_each)) add_new(chosen, k, usual_parameters);
  };
  add_worst([](const ColumnSummary& column) {
    return column.undefined == Undefined::constant_in_each_chain ? INFINITY : column.rhat;
  });
  add_worst([](const ColumnSummary& column) { return -analysis::smallest_ess(column); });
  for (const bool small : {true, false}) {
    for (std::size_t entry = 0; entry < usual_parameters; ++entry) {
      for (const Block& block : subject.blocks) {
        if (block.small() != small || entry >= block.columns.size()) continue;
        if (all[block.columns[entry]].undefined != Undefined::constant)
          add_new(chosen, block.columns[entry], usual_parameters);
      }
    }
  }
  return chosen;
}

/// One parameter's plots.
class Panels {
 public:
  Panels(const Subject& subject, std::size_t column, const Indices& chains)
      : draws_(subject.fit.draws),
        chains_(chains),
        name_(subject.name(column)),
        values_(subject.draws(column)),
        bounds_(quantiles_of(values_, {0, 0.002, 0.998, 1})) {}

  std::string density() const {
    const Axis x(bounds_[1], bounds_[2]);
    std::vector<std::vector<Point>> curves;
    std::vector<double> peaks;
    for (const std::size_t chain : chains_) {
      curves.push_back(density_curve(of(chain), {}, x));
      peaks.push_back(std::ranges::max(curves.back(), {}, &Point::y).y);
    }
    // A stuck chain's spike must not flatten the others.
    const std::vector<double> heights = quantiles_of(peaks, {0.5, 1});
    Plot plot({}, x, {0, std::min(3 * heights[0], heights[1])}, x.ticks(6), {});
    for (std::size_t k = 0; k < curves.size(); ++k) plot.path(curves[k], fmt::format("line c{}", k));
    return plot.finish("The density of " + name_ + " in each chain");
  }

  std::string trace() const {
    const Axis x(0, static_cast<double>(draws_.length()));
    const Axis y = Axis(bounds_[0], bounds_[3]).widened(0.06);
    Plot plot({}, x, y, x.ticks(std::min<std::size_t>(5, draws_.length())), y.ticks(5));
    for (std::size_t k = 0; k < chains_.size(); ++k)
      plot.path(extremes(of(chains_[k])), fmt::format("trace c{}", k));
    std::vector<Point> marks;
    for (std::size_t chain = 0; chain < draws_.chains(); ++chain) {
      for (std::size_t draw = 0; draw < draws_.length(); ++draw) {
        if (!(draws_.statistic(Statistic::divergent, chain, draw) > 0)) continue;
        marks.insert(marks.end(), {{draw + 0.5, y.low}, {draw + 0.5, std::lerp(y.low, y.high, 0.06)}});
      }
    }
    plot.segments(marks, "mark");
    return plot.finish("The trace of " + name_);
  }

  /// Each chain has a line of bars, half as high as the line's room if its ranks are even.
  std::string ranks() const {
    const std::vector<double> counts = count_ranks();
    const Axis x(0, 1);
    Plot plot({}, x, {0, static_cast<double>(chains_.size())}, {{0.025, "low"}, {0.975, "high"}}, {});
    for (std::size_t k = 0; k < chains_.size(); ++k) {
      std::vector<double> heights(rank_bins);
      for (std::size_t bin = 0; bin < rank_bins; ++bin) {
        heights[bin] =
            std::min(0.95, 0.5 * rank_bins * counts[chains_[k] * rank_bins + bin] / draws_.length());
      }
      const auto base = static_cast<double>(chains_.size() - 1 - k);
      plot.bars(heights, base, fmt::format("area c{}", k));
      plot.horizontal(base + 0.5, "zero");
    }
    return plot.finish("The ranks of " + name_ + " in each chain");
  }

 private:
  std::span<const double> of(std::size_t chain) const {
    return std::span(values_).subspan(chain * draws_.length(), draws_.length());
  }

  /// The least and the greatest of each stretch, in their order, so that no excursion is lost.
  static std::vector<Point> extremes(std::span<const double> chain) {
    const std::size_t stretch = (chain.size() + 199) / 200;
    std::vector<Point> points;
    for (std::size_t first = 0; first < chain.size(); first += stretch) {
      const auto [low, high] =
          std::ranges::minmax_element(chain.subspan(first, std::min(stretch, chain.size() - first)));
      for (const auto at : {std::min(low, high), std::max(low, high)})
        points.push_back({at - chain.begin() + 0.5, *at});
    }
    return points;
  }

  /// As [chain][bin]. Ties are broken at random.
  std::vector<double> count_ranks() const {
    std::vector<std::tuple<double, std::uint64_t, std::size_t>> order(values_.size());
    Random random;
    for (std::size_t i = 0; i < order.size(); ++i) {
      order[i] = {std::fmax(values_[i], -INFINITY), random.bits(), i / draws_.length()};
    }
    std::ranges::sort(order);
    std::vector<double> counts(draws_.chains() * rank_bins);
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
      ++counts[std::get<2>(order[rank]) * rank_bins + rank * rank_bins / order.size()];
    }
    return counts;
  }

  const Draws& draws_;
  const Indices& chains_;
  std::string name_;
  std::vector<double> values_;
  std::vector<double> bounds_;
};

std::string heading(const Subject& subject, std::size_t k) {
  const ColumnSummary& figures = subject.summary.columns[k];
  const double ess = analysis::smallest_ess(figures);
  const std::string diagnostics =
      figures.undefined != Undefined::no
          ? escape(to_string(figures.undefined))
          : element("span", fmt::format("R-hat {:.3f}", figures.rhat), rhat_tone(figures)) + " · " +
                element("span", fmt::format("ESS {:.0f}", ess), ess_tone(ess, subject.fit));
  return wrap("h3", escape(subject.name(k)) + wrap("small", diagnostics));
}

std::string introduction(const Subject& subject, const Indices& chains, std::size_t shown, bool named) {
  std::string text =
      "In a healthy run the chains' densities coincide, their traces overlap without drifting, and their "
      "ranks are level with the dashed lines.";
  if (!named && shown < subject.summary.columns.size()) {
    text +=
        fmt::format(" These are {} of {} parameters, with the worst mixed first; --parameter chooses others.",
                    shown, grouped(subject.summary.columns.size()));
  }
  if (chains.size() < subject.fit.draws.chains()) {
    text += fmt::format(" Only {} of the {} chains are drawn.", chains.size(), subject.fit.draws.chains());
  }
  std::string keys;
  for (std::size_t k = 0; k < chains.size(); ++k) {
    keys += element("span", fmt::format("■ chain {}", chains[k] + 1), fmt::format("key c{}", k));
  }
  if (subject.summary.divergences > 0) keys += element("span", "| divergence", "key diverged");
  return element("p", text, "soft") + wrap("p", keys, "soft");
}

}  // namespace

std::string chains_section(const Subject& subject, std::span<const std::string> names) {
  const Indices columns = names.empty() ? usual_columns(subject) : named_columns(subject, names);
  Indices chains;
  for (const std::size_t chain : subject.summary.stuck_chains) add_new(chains, chain, most_chains / 2);
  for (std::size_t chain = 0; chain < subject.fit.draws.chains(); ++chain)
    add_new(chains, chain, most_chains);
  std::ranges::sort(chains);
  std::string html = introduction(subject, chains, columns.size(), !names.empty());
  for (const std::size_t k : columns) {
    const Panels panels(subject, k, chains);
    const auto caption = [&](std::string_view text) { return k == columns[0] ? text : ""; };
    const std::string plots = figure(caption("Density"), panels.density()) +
                              figure(caption("Trace"), panels.trace()) +
                              figure(caption("Ranks"), panels.ranks());
    html += wrap("div", heading(subject, k) + wrap("div", plots, "grid"), "chains");
  }
  return html;
}

}  // namespace halfturn::report
