// Cheap searches for constant, collinear and separating columns.
#include "model/regression/notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/collective.hpp"
#include "base/text.hpp"
#include "base/vector.hpp"
#include "model/regression/null_space.hpp"

namespace halfturn::regression {
namespace {

constexpr std::size_t most_named = 8;

std::string names_of(const std::vector<std::string>& labels) {
  return listed(labels.size(), most_named, [&](std::size_t k) { return "'" + labels[k] + "'"; });
}

/// Which outcomes a row has: bit 0 for a failure or a count of zero, bit 1 for anything else.
unsigned outcomes(const Observations& data, std::size_t row, FamilyChoice family) {
  if (data.weights[row] == 0) return 0;
  const double y = data.response[row];
  return (y == 0 || (family.binary() && y < 1) ? 1 : 0) | (y > 0 ? 2 : 0);
}

/// A column's least and greatest values among the rows with each of the two outcomes.
struct Ranges {
  std::array<double, 2> low{INFINITY, INFINITY};
  std::array<double, 2> high{-INFINITY, -INFINITY};

  void cover(std::size_t side, double from, double to) {
    low[side] = std::min(low[side], from);
    high[side] = std::max(high[side], to);
  }
  bool rule_out_separation(FamilyChoice family) const {
    return (low[0] < high[1] && low[1] < high[0]) || (family.counts() && low[1] < high[1]);
  }
};

/// Whether the likelihood rises without end along this column and the intercept. Most columns are cleared by
/// their first few rows.
bool separates(const std::vector<double>& column, const Observations& data, FamilyChoice family, Team& team) {
  Ranges ranges;
  for (std::size_t row = 0; row < column.size() && !ranges.rule_out_separation(family); ++row) {
    for (std::size_t side = 0; side < 2; ++side) {
      if ((outcomes(data, row, family) >> side & 1) != 0) ranges.cover(side, column[row], column[row]);
    }
  }
  for (const Ranges& theirs : gather_each(team, ranges)) {
    for (std::size_t side = 0; side < 2; ++side) ranges.cover(side, theirs.low[side], theirs.high[side]);
  }
  return !ranges.rule_out_separation(family) && std::isfinite(ranges.low[0]) && std::isfinite(ranges.low[1]);
}

/// Adds the outcomes that other members have seen.
void unite(Team& team, std::span<unsigned> seen) {
  const std::vector<unsigned> all = gather_all(team, std::vector(seen.begin(), seen.end()));
  for (std::size_t k = 0; k < all.size(); ++k) seen[k % seen.size()] |= all[k];
}

std::vector<std::string> separating_columns(const Design& design, const Observations& data,
                                            FamilyChoice family) {
  std::vector<std::string> labels;
  for (const auto& [index, values] : design.dense) {
    const DesignColumn& column = design.columns[index];
    if (design.intercept && column.sd > 0 && separates(values, data, family, *design.team))
      labels.push_back(column.label);
  }
  for (const IndexedColumns& group : design.indexed) {
    if (any(*design.team, !group.values.empty())) continue;
    std::vector<unsigned> seen(group.width + 1);
    for (std::size_t row = 0; row < design.rows; ++row) seen[group.index[row]] |= outcomes(data, row, family);
    unite(*design.team, seen);
    for (std::size_t level = 0; level <= group.width; ++level) {
      if (seen[level] != 1 && (seen[level] != 2 || family.counts())) continue;
      // The reference level has no column, so its indicator is the intercept less all the others.
      if (level < group.width) {
        labels.push_back(design.columns[group.first + level].label);
      } else if (design.intercept && group.width > 0) {
        labels.push_back(design.columns[group.first].label + "' with its reference level, '(Intercept)");
      }
    }
  }
  return labels;
}

/// A Cholesky factor that leaves out each column that is a combination of those before it.
class SkippingFactor {
 public:
  SkippingFactor(std::span<const double> matrix, Index size)
      : upper_(Matrix::Zero(size, size)), inverse_(size) {
    for (Index j = 0; j < size; ++j) {
      upper_.col(j).head(j) = view(matrix.subspan(j * size, j));
      forward(upper_.col(j).data(), j);
      const double rest = matrix[j * size + j] - upper_.col(j).squaredNorm();
      inverse_[j] = rest > 1e-11 * matrix[j * size + j] ? 1 / std::sqrt(rest) : 0;
    }
  }

  bool skipped(Index j) const { return inverse_[j] == 0; }

  /// The weights of the earlier columns in column j.
  Eigen::VectorXd combination(Index j) const { return backward(upper_.col(j).head(j)); }

  Eigen::VectorXd solve(Eigen::VectorXd x) const {
    forward(x.data(), x.size());
    return backward(x);
  }

 private:
  void forward(double* x, Index size) const {
    for (Index k = 0; k < size; ++k) x[k] = (x[k] - upper_.col(k).head(k).dot(ConstView(x, k))) * inverse_[k];
  }

  Eigen::VectorXd backward(Eigen::VectorXd x) const {
    for (Index k = x.size(); k-- > 0;) {
      x[k] *= inverse_[k];
      x.head(k) -= x[k] * upper_.col(k).head(k);
    }
    return x;
  }

  Matrix upper_;             ///< Above the diagonal.
  Eigen::VectorXd inverse_;  ///< Of the diagonal.
};

void add_collinearity_note(Design& design, std::size_t column, const std::vector<std::string>& others) {
  design.notes.emplace_back(
      "collinear_columns",
      fmt::format("The column '{}' is collinear with {}. The data fix only a combination of their "
                  "coefficients, and the priors decide the rest.",
                  design.columns[column].label, names_of(others)));
}

/// One note for all dependencies: the last column that takes part is a combination of some of the others.
void note_null_space(Design& design, const Observations& observations, FamilyChoice family) {
  const std::vector<std::size_t> columns = find_collinear_columns(
      design, observations.weights, design.intercept || family.name == FamilyName::ordinal);
  if (columns.size() < 2) return;
  std::vector<std::string> others;
  for (const std::size_t index : std::span(columns).first(columns.size() - 1))
    others.push_back(design.columns[index].label);
  add_collinearity_note(design, columns.back(), others);
}

}  // namespace

bool note_columns(Design& design, const Observations& observations, FamilyChoice family) {
  std::vector<std::string> constant;
  for (const DesignColumn& column : design.columns) {
    if (column.sd == 0 && (design.intercept || column.mean == 0)) constant.push_back(column.label);
  }
  if (!constant.empty()) {
    design.notes.emplace_back(
        "constant_column",
        fmt::format("Constant in every row: {}. The data say nothing of such a slope, so it keeps its prior.",
                    names_of(constant)));
  }
  const std::size_t coefficients = design.columns.size() + (design.intercept ? 1 : 0);
  if (coefficients > design.team_rows) {
    design.notes.emplace_back(
        "more_columns_than_rows",
        fmt::format("There are more columns than rows ({} coefficients, {} rows), so the priors decide much "
                    "of the posterior. Check that their scale suits you.",
                    coefficients, design.team_rows));
  } else if (!checks_collinearity(design) || !design.intercept || !design.groupings.empty() ||
             family.has_categories()) {
    note_null_space(design, observations, family);
  }
  if (!family.binary() && !family.counts()) return false;
  unsigned seen = 0;
  for (std::size_t row = 0; row < design.rows && seen != 3; ++row)
    seen |= outcomes(observations, row, family);
  unite(*design.team, {&seen, 1});
  if (seen == 1 || (seen == 2 && family.binary())) {
    design.notes.emplace_back(
        "separation",
        fmt::format("The response '{}' has the same outcome in every row (complete separation), so only the "
                    "priors keep the coefficients finite.",
                    design.response.label));
    return true;
  }
  const std::vector<std::string> separating = separating_columns(design, observations, family);
  if (separating.empty()) return false;
  design.notes.emplace_back(
      "separation",
      fmt::format("Separation by {}: the outcome is certain on one side of such a column, so only the prior "
                  "keeps its coefficient finite.",
                  names_of(separating)));
  return true;
}

void note_groups(Design& design, FamilyChoice family) {
  for (const Grouping& grouping : design.groupings) {
    const auto is_column = [&](const DesignColumn& column) {
      return column.label == grouping.label || column.label == grouping.label + grouping.levels.back();
    };
    if (!any(*design.team, !grouping.effects[0].values.empty()) &&
        std::ranges::any_of(design.columns, is_column)) {
      design.notes.emplace_back("predictor_is_grouping",
                                fmt::format("'{0}' is both a predictor and a grouping. If a dot brought it "
                                            "in, write y ~ . - {0} + (1 | {0}).",
                                            grouping.label));
    }
    const bool needs_repeats = family.name != FamilyName::poisson && family.name != FamilyName::binomial;
    if (needs_repeats && grouping.levels.size() == design.team_rows) {
      design.notes.emplace_back(
          "one_row_per_level",
          fmt::format("Each level of '{}' has one row, so its sd can hardly be told from the rows' own "
                      "variation, and the priors decide.",
                      grouping.label));
    }
  }
}

bool checks_collinearity(const Design& design) {
  // The search takes the cube of the number of columns.
  constexpr std::size_t most_columns = 600;
  return design.columns.size() < std::min(design.team_rows, most_columns);
}

void note_collinearity(Design& design, std::span<const double> gram) {
  const Index first = design.intercept ? 1 : 0;
  const Index size = first + design.columns.size();
  const SkippingFactor factor(gram, size);
  std::size_t found = 0;
  for (Index j = first; j < size; ++j) {
    const DesignColumn& column = design.columns[j - first];
    if (!factor.skipped(j) || column.sd == 0) continue;
    const Eigen::VectorXd weights = factor.combination(j);
    std::vector<std::string> others;
    for (Index k = 0; k < j; ++k) {
      if (std::abs(weights[k]) > 1e-6)
        others.push_back(k < first ? "(Intercept)" : design.columns[k - first].label);
    }
    if (others.empty() || ++found > most_named) continue;
    add_collinearity_note(design, j - first, others);
  }
  if (found > most_named)
    design.notes.emplace_back("collinear_columns",
                              fmt::format("{} more columns are collinear.", found - most_named));
}

void note_separation(Design& design, const Likelihood& likelihood, std::vector<double> start,
                     double least_weight, Executor& executor) {
  const auto evaluator = likelihood.make_evaluator(executor);
  Vector gradient(start.size());
  double previous = -INFINITY;
  for (int step = 0; step < 30; ++step) {
    double value = 0;
    evaluator->evaluate({1, start, {&value, 1}, gradient.span()});
    // One row on the wrong side would cost more than this.
    if (-value < least_weight * std::numbers::ln2) {
      design.notes.emplace_back(
          "separation",
          fmt::format("A combination of the columns predicts '{}' without error (complete separation), so "
                      "only the priors keep the coefficients finite.",
                      design.response.label));
      return;
    }
    if (!(value > previous)) return;
    previous = value;
    const Eigen::VectorXd move =
        SkippingFactor(likelihood.information(start, executor), start.size()).solve(gradient);
    // Under separation every step promises a fair share of the loss that is left.
    if (move.dot(gradient) < -0.15 * value) return;
    view(std::span(start)) += move;
  }
}

}  // namespace halfturn::regression
