// Ranks fits of the same observations by their leave-one-out predictions.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "predict/loo.hpp"

namespace halfturn {
namespace {

/// A smaller difference in elpd is of no consequence, and its standard error is unreliable.
constexpr double least_difference = 4;

bool differ(double a, double b) { return std::abs(a - b) > 1e-12 * (std::abs(a) + std::abs(b)); }

/// Empty if they are of the same observations, as far as can be told.
std::string mismatch(const Loo& a, const Loo& b) {
  const std::string_view same_rows =
      "Fit both to the same rows; a missing value in a column that only one of them uses drops a row from it "
      "alone.";
  if (a.points.size() != b.points.size()) {
    return fmt::format("they have {} and {} observations. {}", a.points.size(), b.points.size(), same_rows);
  }
  if (a.data.values.empty() || b.data.values.empty()) return {};
  for (std::size_t k = 0; k < a.points.size(); ++k) {
    const std::size_t row = std::min(a.points[k].row, b.points[k].row);
    if (a.data.table_rows == b.data.table_rows && a.points[k].row != b.points[k].row) {
      return fmt::format("only one of them uses row {}. {}", row, same_rows);
    }
    if (differ(a.data.values[k], b.data.values[k])) {
      return fmt::format(
          "their responses, {} and {}, differ in row {}. Fit both to the same table, with the response on "
          "the same scale.",
          quote(a.data.response), quote(b.data.response), row);
    }
    if (differ(a.data.weights[k], b.data.weights[k])) {
      return fmt::format("their weights or trials differ in row {}. Give both the same.", row);
    }
  }
  return {};
}

/// Maximises the sum of log(mixture of the fits' densities) over the weights (Yao et al. 2018,
/// arXiv:1704.02030). Each step moves weight from the fit with the least slope to that with the greatest.
class Stacking {
 public:
  explicit Stacking(std::span<const Loo> fits)
      : densities_(fits.size(), std::vector<double>(fits[0].points.size())),
        mixture_(fits[0].points.size()),
        weights_(fits.size(), 1.0 / fits.size()) {
    for (std::size_t i = 0; i < mixture_.size(); ++i) {
      double best = -INFINITY;
      for (const Loo& fit : fits) best = std::max(best, fit.points[i].elpd);
      for (std::size_t k = 0; k < fits.size(); ++k) {
        densities_[k][i] = std::exp(fits[k].points[i].elpd - best);
        mixture_[i] += weights_[k] * densities_[k][i];
      }
    }
  }

  std::vector<double> solve() {
    for (std::size_t steps = 0; steps < 200 * weights_.size() && step();) ++steps;
    return weights_;
  }

 private:
  bool step() {
    std::vector<double> slopes(weights_.size());
    for (std::size_t k = 0; k < slopes.size(); ++k) {
      for (std::size_t i = 0; i < mixture_.size(); ++i) slopes[k] += densities_[k][i] / mixture_[i];
    }
    const std::size_t to = std::ranges::max_element(slopes) - slopes.begin();
    std::size_t from = to;
    for (std::size_t k = 0; k < slopes.size(); ++k)
      from = weights_[k] > 0 && slopes[k] < slopes[from] ? k : from;
    if (slopes[to] - slopes[from] < 1e-9 * mixture_.size()) return false;
    const auto [slope, curvature] = derivatives(from, to, 0);
    double moved = std::min(weights_[from], slope / curvature);
    // The objective is concave, so it has risen wherever it is still rising.
    while (moved > 0 && !(derivatives(from, to, moved).first >= 0)) moved /= 2;
    weights_[from] -= moved;
    weights_[to] += moved;
    for (std::size_t i = 0; i < mixture_.size(); ++i)
      mixture_[i] += moved * (densities_[to][i] - densities_[from][i]);
    return moved > 0;
  }

  std::pair<double, double> derivatives(std::size_t from, std::size_t to, double moved) const {
    std::pair<double, double> sums;
    for (std::size_t i = 0; i < mixture_.size(); ++i) {
      const double gain = densities_[to][i] - densities_[from][i];
      const double ratio = gain / std::max(mixture_[i] + moved * gain, 1e-100);
      sums = {sums.first + ratio, sums.second + ratio * ratio};
    }
    return sums;
  }

  std::vector<std::vector<double>> densities_;
  std::vector<double> mixture_;
  std::vector<double> weights_;
};

std::string verdict_on(const ComparedFit& best, const ComparedFit& next) {
  const double lead = 0 - next.difference.value;
  const std::string names = fmt::format("{} and {}", quote(best.name), quote(next.name));
  if (lead < least_difference) {
    return fmt::format("{} predict about equally well: they differ by less than {}.", names,
                       least_difference);
  }
  if (lead < 2 * next.difference.se) {
    return fmt::format(
        "{} leads {} by {:.1f}, but that is less than two standard errors, so it may be chance.",
        quote(best.name), quote(next.name), lead);
  }
  return fmt::format("{} predicts best: it leads {} by {:.1f}, with a standard error of {:.1f}.",
                     quote(best.name), quote(next.name), lead, next.difference.se);
}

std::vector<Message> warnings_on(std::span<const Loo> fits, std::span<const std::string> names) {
  std::vector<Message> warnings;
  std::size_t discrete = 0;
  std::size_t known = 0;
  for (std::size_t k = 0; k < fits.size(); ++k) {
    for (const Message& warning : fits[k].warnings)
      warnings.emplace_back(warning.code, quote(names[k]) + ": " + warning);
    known += fits[k].data.values.empty() ? 0 : 1;
    discrete += fits[k].data.discrete ? 1 : 0;
  }
  if (discrete > 0 && discrete < known) {
    warnings.emplace_back(
        "mixed_likelihood_kinds",
        "Some of the fits give probabilities and others densities, which compare only where the density "
        "changes little from one whole number to the next. Prefer families of one kind.");
  }
  if (fits[0].points.size() < 100) {
    warnings.emplace_back("few_observations",
                          "With fewer than 100 observations the standard errors tend to be too small.");
  }
  return warnings;
}

/// No error, since models of the same observations may take different predictors or constants as data.
std::vector<Message> compare_data_checksums(std::span<const Loo> fits, std::span<const std::string> names) {
  std::vector<Message> notes;
  std::optional<std::size_t> first;
  for (std::size_t index = 0; index < fits.size(); ++index) {
    if (!fits[index].data.checksum) continue;
    if (!first) first = index;
    if (fits[index].data.checksum == fits[*first].data.checksum) continue;
    notes.emplace_back(
        "different_data",
        fmt::format("{} and {} were fitted to data with different checksums. The comparison is "
                    "valid only if both have the same observations, in the same order and on "
                    "the same scale.",
                    quote(names[*first]), quote(names[index])));
  }
  return notes;
}

}  // namespace

Comparison compare(std::span<const Loo> fits, std::span<const std::string> names) {
  if (fits.size() < 2 || names.size() != fits.size()) throw InputError("Give two or more fits to compare.");
  for (std::size_t a = 0; a < fits.size(); ++a) {
    for (std::size_t b = a + 1; b < fits.size(); ++b) {
      const std::string reason = mismatch(fits[a], fits[b]);
      if (reason.empty()) continue;
      throw InputError(fmt::format("{} and {} are not fits of the same data: {}", quote(names[a]),
                                   quote(names[b]), reason));
    }
  }
  const Loo& best = *std::ranges::max_element(fits, {}, [](const Loo& fit) { return fit.elpd.value; });
  const std::vector<double> weights = Stacking(fits).solve();
  Comparison comparison{.warnings = warnings_on(fits, names), .notes = compare_data_checksums(fits, names)};
  std::vector<double> differences(best.points.size());
  for (std::size_t k = 0; k < fits.size(); ++k) {
    for (std::size_t i = 0; i < differences.size(); ++i)
      differences[i] = fits[k].points[i].elpd - best.points[i].elpd;
    comparison.fits.push_back({names[k], fits[k].elpd, prediction::total_of(differences), fits[k].p.value,
                               weights[k], fits[k].unreliable});
  }
  std::ranges::stable_sort(comparison.fits, std::greater(),
                           [](const ComparedFit& fit) { return fit.elpd.value; });
  comparison.verdict = verdict_on(comparison.fits[0], comparison.fits[1]);
  return comparison;
}

}  // namespace halfturn
