// The columns of poly(): powers, or polynomials that are orthonormal over the data.
#include <fmt/format.h>

#include <cmath>
#include <set>
#include <utility>

#include "base/collective.hpp"
#include "design/functions.hpp"
#include "design/statistics.hpp"

namespace halfturn {
namespace {

constexpr std::size_t highest_degree = 25;

/// The recurrence n' p'(x) = (x - a) p(x) - n p_(x), where p' follows p and p_ precedes it, and n and n' are
/// the norms that p and p' had before they were scaled.
class Recurrence {
 public:
  Recurrence(const std::vector<double>& x, double norm)
      : x_(x), previous_(x.size()), current_(x.size(), 1 / norm) {}

  const std::vector<double>& current() const { return current_; }

  void advance(double centre) {
    for (std::size_t row = 0; row < x_.size(); ++row) {
      previous_[row] = (x_[row] - centre) * current_[row] - norm_ * previous_[row];
    }
    previous_.swap(current_);
  }

  void divide(double norm) {
    norm_ = norm;
    for (double& value : current_) value /= norm;
  }

 private:
  const std::vector<double>& x_;
  std::vector<double> previous_;
  std::vector<double> current_;
  double norm_ = 0;
};

/// The norm of the constant, then a centre and a norm for each degree (Stieltjes's procedure).
std::vector<double> fit_recurrence(const std::vector<double>& x, std::size_t degree, Team& team) {
  const double origin = first_value(team, x);
  std::vector<double> constants{std::sqrt(total(team, x.size()))};
  Recurrence recurrence(x, constants[0]);
  for (std::size_t order = 0; order < degree; ++order) {
    double shift = 0;
    for (std::size_t row = 0; row < x.size(); ++row)
      shift += (x[row] - origin) * std::pow(recurrence.current()[row], 2);
    constants.push_back(origin + total(team, shift));
    recurrence.advance(constants.back());
    double squares = 0;
    for (const double value : recurrence.current()) squares += value * value;
    constants.push_back(std::sqrt(total(team, squares)));
    recurrence.divide(constants.back());
  }
  return constants;
}

bool has_more_distinct(const std::vector<double>& values, std::size_t count, Team& team) {
  std::set<double> seen;
  for (const double value : values) {
    seen.insert(value);
    if (seen.size() > count) break;
  }
  return gather_distinct(team, std::vector(seen.begin(), seen.end())).size() > count;
}

std::vector<const Expression*> arguments_of(const Evaluation& evaluation, const Expression& call) {
  return evaluation.arguments(call, 1, {"x", "degree", "raw"});
}

}  // namespace

double least_columns(const Evaluation& evaluation, const Expression& variable) {
  if (!variable.is_call("poly")) return 1;
  const Expression* degree = arguments_of(evaluation, variable)[1];
  const bool stated = degree != nullptr && degree->kind == Expression::Kind::number;
  return stated && degree->number <= highest_degree ? degree->number : 1;
}

std::vector<std::vector<double>> polynomial_columns(Evaluation& evaluation, const Expression& call) {
  const auto arguments = arguments_of(evaluation, call);
  const double asked = arguments[1] != nullptr ? evaluation.scalar(*arguments[1]) : 1;
  if (asked < 1 || asked > highest_degree || asked != std::floor(asked)) {
    evaluation.fail(*arguments[1],
                    fmt::format("the degree must be a whole number from 1 to {}.", highest_degree));
  }
  const auto degree = static_cast<std::size_t>(asked);
  const std::vector<double> x =
      evaluation.numbers(evaluation.evaluate_single_column(*arguments[0]), *arguments[0]);
  std::vector<std::vector<double>> columns;
  if (arguments[2] != nullptr && evaluation.scalar(*arguments[2]) != 0) {
    columns.push_back(x);
    while (columns.size() < degree) columns.push_back(elementwise(columns.back(), x, std::multiplies()));
    return columns;
  }
  const std::vector<double>& constants = evaluation.constants(call, [&] {
    const std::vector<double> finite = finite_values(x);
    if (!has_more_distinct(finite, degree, evaluation.team())) {
      evaluation.fail(call, "the degree must be less than the number of distinct values. Lower it.");
    }
    return fit_recurrence(finite, degree, evaluation.team());
  });
  Recurrence recurrence(x, constants[0]);
  for (std::size_t order = 0; order < degree; ++order) {
    recurrence.advance(constants[2 * order + 1]);
    recurrence.divide(constants[2 * order + 2]);
    columns.push_back(recurrence.current());
  }
  return columns;
}

}  // namespace halfturn
