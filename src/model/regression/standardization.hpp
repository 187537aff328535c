// The recoding that makes default priors independent of the data's units and coding.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/vector.hpp"
#include "design/design.hpp"
#include "model/regression/intercept.hpp"
#include "model/regression/observations.hpp"

namespace halfturn::regression {

/// A standardised column is (column - centre) / spread.
struct Scaling {
  double centre = 0;
  double spread = 1;
};

/// The column's sd, or for a constant column its magnitude. Throws InputError if that is out of range.
double get_spread(const DesignColumn& column);

/// How the sampled effects of one grouping relate to the reported ones.
struct EffectCoding {
  /// The sampled effect k multiplies its column divided by spreads[k].
  std::vector<double> spreads;
  /// For an effect that is part of its block's constant, the effect that the constant has replaced.
  std::vector<std::optional<std::size_t>> pivots;
  /// Maps a level's effects on centred columns, in the data's units, to the reported effects. Empty if no
  /// column is centred.
  Matrix uncentring;
  /// The label of a slope whose column is far from 0, if a user's prior kept its block from being centred.
  std::string distant_slope;

  /// Changes nothing.
  explicit EffectCoding(std::size_t effect_count) : spreads(effect_count, 1), pivots(effect_count) {}
};

/// The default priors are those of the standardised model.
struct Standardization {
  std::size_t revision = 1;  ///< RegressionOptions::revision
  /// The location of the intercept's prior, and the scale of all priors, on the scale of the linear
  /// predictor.
  double location = 0;
  double scale = 1;
  /// The linear predictor is centre + unit * (its standardised value).
  double centre = 0;
  double unit = 1;
  /// The formula has no intercept, and its columns span no constant.
  bool through_origin = false;
  /// Set if the formula has no intercept, but its columns span a constant. If Design::intercept is set as
  /// well, the intercept has replaced the pivot column.
  std::optional<ConstantSpan> span;
  std::vector<EffectCoding> effects;  ///< For each grouping.
};

/// Standardises the columns of the grouping's effects. A block of correlated effects that spans a constant is
/// centred too, unless `has_user_prior(k)` for an effect k whose sd that would change.
EffectCoding standardize_effects(Grouping& grouping, const Design& design,
                                 const std::function<bool(std::size_t)>& has_user_prior);

/// The intercept that fits the mean response when every slope is 0, for a link other than the identity.
double estimate_intercept(const Observations& data, FamilyChoice family, Team& team);

/// Sets the location, scale, centre and unit.
void set_predictor_scale(Standardization& standardization, const Observations& data, FamilyChoice family,
                         const Design& design);

}  // namespace halfturn::regression
