// The families by name, and a response checked against its family.
#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "design/design.hpp"

namespace halfturn::regression {

enum class FamilyName {
  gaussian,
  bernoulli,
  binomial,
  poisson,
  negbinomial,
  gamma,
  student_t,
  ordinal,
  categorical
};
enum class Link { identity, logit, probit, log };

struct FamilyChoice {
  FamilyName name = FamilyName::gaussian;
  Link link = Link::identity;

  bool binary() const { return name == FamilyName::bernoulli || name == FamilyName::binomial; }
  bool has_categories() const { return name == FamilyName::ordinal || name == FamilyName::categorical; }
  bool counts() const { return name == FamilyName::poisson || name == FamilyName::negbinomial; }
  /// The family's own parameters, all positive, in the order of the output.
  std::vector<std::string> scale_names() const;
};

/// An empty link is the family's usual one. Throws InputError.
FamilyChoice choose_family(std::string_view family, std::string_view link);
std::string_view to_string(FamilyName name);
std::string_view to_string(Link link);

/// What the likelihood needs of each row beside its predictors. Under the identity link, the response and the
/// offset are in units of `scale`, and the response is measured from `centre`.
struct Observations {
  std::vector<double> response;  ///< For a binomial, the share of successes.
  std::vector<double> weights;   ///< For a binomial, times the trials.
  std::vector<double> offset;    ///< Empty if there is none.
  double centre = 0;
  double scale = 1;
  double mean = 0;       ///< Under the identity link, of the response minus the offset, in the data's units.
  double magnitude = 0;  ///< The typical size of the numbers that were subtracted from the response.
  double least_weight = 1;  ///< The smallest positive weight of one trial.
  double weight = 0;        ///< Of all the team's rows.
  bool unordered = false;   ///< The response numbers categories, so it cannot be averaged.
  /// Whether large sums may take a more accurate form. A run of revision 1 resumes only with its own
  /// rounding.
  bool allow_precise_sums = true;

  /// Residuals smaller than this are the rounding of the response.
  double resolution() const { return 4e-15 * (1 + magnitude / scale); }
};

/// Adds to the design's notes. Throws InputError, naming the row and the column, for a response that the
/// family cannot have.
void check_response(Design& design, FamilyChoice family);

/// Checks the response, and takes it, the weights and the offset out of the design.
Observations take_observations(Design& design, FamilyChoice family);

/// Under the identity link, subtracts the offset, and measures the response in sds, from its mean if there is
/// an intercept. `through_origin` takes the root mean square for the sd. Revision 1 leaves the offset in
/// place.
void standardize_response(Observations& observations, const Design& design, bool through_origin,
                          std::size_t revision);

}  // namespace halfturn::regression
