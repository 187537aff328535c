// What weighted rows tell of each level: the blocks of a quadratic approximation of the log-likelihood.
#pragma once

#include <span>
#include <vector>

#include "model/multilevel/coupling.hpp"
#include "model/multilevel/covariance.hpp"
#include "model/multilevel/rows.hpp"

namespace halfturn::multilevel {

/// One factor's rows of Z' diag(weights) [X Z].
struct Information {
  /// With itself: a row for each level, which holds its square matrix W.
  Matrix own;
  /// With the terms before it.
  Coupling earlier;
};

/// Adds each level's matrix, stored as in Information::own, times its part of x.
void add_level_products(const Factor& factor, const Matrix& matrices, const double* x, double* totals);

/// `weights` has a column for each predictor.
Information measure_information(const Rows& rows, const Matrix& weights, std::size_t factor);

/// What is left of Information::own once the larger factors are integrated out under their covariances, if
/// the weights are multiplied by `precision`. It is exact where they are nested in this one.
Matrix remaining_information(const Rows& rows, const Matrix& weights, double precision, std::size_t factor,
                             std::span<Covariance> covariances);

}  // namespace halfturn::multilevel
