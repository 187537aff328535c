// The covariance of one level's effects, from the logs of their sds and the coordinates of their
// correlations.
#pragma once

#include <span>
#include <vector>

#include "model/multilevel/layout.hpp"
#include "model/multilevel/triangles.hpp"

namespace halfturn::multilevel {

/// It is G G', where the root G is diag(sd) times the correlations' Cholesky factor.
class Covariance {
 public:
  explicit Covariance(const Factor& factor);

  /// Clears gradient(). Returns the log density of the correlations' coordinates under LKJ(concentration).
  double set(std::span<const double> head, double concentration);
  /// Adds gradient(), and that of the density above, to the gradient in the head.
  void pull_back(std::span<const double> head, double concentration, std::span<double> head_gradient);
  /// Writes the correlations to their places in an output row.
  void report(std::span<double> row) const;

  Triangle<double> root() { return {root_.data(), reciprocals_.data(), factor_->effects}; }
  /// In the lower half of the root, by rows.
  std::span<double> gradient() { return gradient_; }

 private:
  const Factor* factor_;
  std::vector<double> sds_;
  std::vector<double> root_;
  std::vector<double> reciprocals_;
  std::vector<double> gradient_;
  std::vector<std::vector<double>> correlations_;  ///< Each block's Cholesky factor, by columns.
  std::vector<double> scratch_;
};

}  // namespace halfturn::multilevel
