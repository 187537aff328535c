// Independent draws from a regression's prior, in the columns that its posterior would have.
#pragma once

#include <memory>

#include "model/regression/posterior.hpp"

namespace halfturn::multilevel {

/// The sampler is given one normal coordinate, which is ignored: each row is made from its own seed, as
/// Stan's generated quantities are. So runs, folders and front ends treat the prior like any model.
std::unique_ptr<Model> make_prior_model(regression::Regression regression, const Design& design,
                                        regression::FamilyChoice family);

}  // namespace halfturn::multilevel
