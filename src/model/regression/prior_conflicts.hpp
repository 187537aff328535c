// Compares each prior with what the data alone say about its parameter.
#pragma once

#include <optional>

#include "base/vector.hpp"
#include "halfturn/message.hpp"
#include "model/regression/parameters.hpp"

namespace halfturn::regression {

/// A normal approximation of each standardised parameter's marginal: coefficients, then the logs of scales.
struct Marginals {
  Vector means;
  Vector sds;
};

/// False if every parameter lies in the bulk of its prior and is determined by the data. No prior then
/// conflicts with the data, or makes a mode of its own.
bool may_priors_matter(const Parameters& parameters, const Marginals& posterior);

/// A warning that names the priors under which the estimates of `likelihood` are implausible, if there are
/// any.
std::optional<Message> find_prior_conflicts(const Parameters& parameters, const Marginals& likelihood,
                                            const Marginals& posterior);

}  // namespace halfturn::regression
