// The cumulative logit as a logistic regression on twice the rows.
//
// With cutpoints a < b and the logistic function F,
//
//     F(b - eta) - F(a - eta) = F(b - eta) F(eta - a) (1 - exp(a - b)),
//
// so a row is one failure at the cutpoint above it, one success at the cutpoint below, and a term in their
// gap.
#pragma once

#include <span>
#include <vector>

#include "design/design.hpp"
#include "halfturn/parameters.hpp"
#include "model/regression/observations.hpp"

namespace halfturn::multilevel {

/// The functions take whole heads, and do nothing unless the response is ordinal.
class Cutpoints {
 public:
  Cutpoints() = default;
  /// Rewrites the design and the observations as those of the logistic regression, in which the cutpoints are
  /// the last coefficients.
  Cutpoints(Design& design, regression::Observations& observations);

  std::size_t size() const { return place_.size; }
  /// Those that fit the categories' shares when the predictor is `offset`.
  void guess(double offset, std::span<double> parameters) const;
  /// Returns the log of the Jacobian and of the gaps' terms.
  double constrain(std::span<const double> head, std::span<double> parameters) const;
  void pull_back(std::span<const double> head, std::span<const double> parameters,
                 std::span<const double> parameter_gradient, std::span<double> head_gradient) const;
  bool are_increasing(std::span<const double> parameters) const;
  /// In place. Throws InputError unless the cutpoints increase.
  void unconstrain(std::span<double> head) const;

 private:
  Parameter place_;
  Constraint transform_;
  std::vector<double> weights_;  ///< Of each category.
};

}  // namespace halfturn::multilevel
