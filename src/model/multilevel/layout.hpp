// Where each of a multilevel model's unknowns lies.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/vector.hpp"
#include "design/design.hpp"
#include "halfturn/parameters.hpp"

namespace halfturn::multilevel {

using Numbers = Eigen::VectorXd;

inline std::span<double> span_of(Numbers& numbers) {
  return {numbers.data(), numbers.data() + numbers.size()};
}
inline std::span<const double> span_of(const Numbers& numbers) {
  return {numbers.data(), numbers.data() + numbers.size()};
}

/// Two or more effects that are correlated.
struct Correlated {
  std::size_t first = 0;  ///< Among the factor's effects.
  std::size_t size = 0;
  std::size_t first_cor = 0;  ///< In the head.
  Constraint transform;
};

/// One grouping's effects on one linear predictor.
struct Factor {
  std::size_t grouping = 0;
  std::size_t predictor = 0;
  std::size_t effects = 0;
  std::size_t levels = 0;
  std::size_t stride = 0;  ///< From one effect's levels to the next one's, among the terms.
  std::vector<Correlated> blocks;
  std::size_t first_sd = 0;          ///< In the head.
  std::size_t first_output = 0;      ///< Its levels' place in an output row.
  std::size_t first_slot = 0;        ///< Among the terms.
  std::size_t first_coordinate = 0;  ///< In a position.
  bool integrated = false;           ///< Its levels have no coordinates.

  std::size_t slots() const { return effects * stride; }
};

/// A position is a head, then a coordinate for each effect of each level. The head has the coefficients of
/// each predictor, cutpoints, the family's scales, the groups' sds and their correlations, as an output row
/// does.
///
/// The *terms* are what the rows' predictors are linear in: each predictor's coefficients of the stored
/// columns, then each factor's levels, effect by effect.
struct Layout {
  std::size_t predictors = 1;
  std::size_t coefficients = 0;  ///< Of one predictor, with any cutpoints.
  std::size_t scales = 0;
  std::size_t stored_columns = 0;

  std::vector<Factor> factors;  ///< From the fewest levels to the most.
  std::size_t first_cor = 0;
  std::size_t head = 0;
  std::size_t outputs = 0;
  std::size_t slots = 0;
  std::size_t dimension = 0;

  std::size_t first_scale() const { return predictors * coefficients; }
  std::size_t first_sd() const { return first_scale() + scales; }

  /// Fills in the members from `factors` on. The largest factor may be integrated out.
  void place(std::span<const Grouping> groupings, bool integrate);
};

}  // namespace halfturn::multilevel
