// Starts for a student_t regression that outliers cannot attract, even at high leverage.
#pragma once

#include <span>
#include <vector>

#include "halfturn/executor.hpp"
#include "model/regression/standardization.hpp"

namespace halfturn::regression {

struct RobustStarts {
  /// Copies of the guess in which the coefficients, sigma and nu are those of distinct fits by least trimmed
  /// squares.
  std::vector<Vector> starts;
  double tie_log_mass = -INFINITY;  ///< As in SearchProblem.
};

/// Works on a subsample, which is the same however the rows are split over ranks.
RobustStarts find_robust_starts(const Design& design, const Observations& data,
                                std::span<const Scaling> scaling, const Vector& guess, Executor& executor);

}  // namespace halfturn::regression
