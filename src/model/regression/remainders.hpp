// What is left of a loss's slope beyond its first order, l'(z + delta) - l'(z) - l''(z) delta, with bounds.
#pragma once

#include <optional>

#include "model/regression/observations.hpp"
#include "model/regression/prior.hpp"

namespace halfturn::regression {

/// For a row of weight 1.
struct RowRemainder {
  double (*slope)(double predictor, double delta, double response) = nullptr;
  /// A bound on |l'''|; infinite if there is none.
  double third = 0;
  /// Whether |l'''| <= l'' everywhere, so that |slope| <= l''(z) (e^|delta| - 1 - |delta|).
  bool self_bounded = false;
};

/// Nothing for a family with a parameter of its own, whose rows do not depend on one predictor alone.
std::optional<RowRemainder> row_remainder(FamilyChoice family);

/// The same for minus the log density of a student_t or cauchy prior.
double prior_remainder(const Prior& prior, double x, double delta);
double prior_third(const Prior& prior);

}  // namespace halfturn::regression
