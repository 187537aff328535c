// The names of the group terms' columns, and their record in run.json.
#pragma once

#include <span>
#include <vector>

#include "halfturn/model.hpp"
#include "model/multilevel/layout.hpp"
#include "model/regression/parameters.hpp"

namespace halfturn::multilevel {

/// Returns all the model's columns, and adds the groups and the categories to the description.
std::vector<Column> describe_groups(const Layout& layout, const Design& design,
                                    const regression::Parameters& parameters, Description& description);

/// Turns an output row's sds, correlations and levels of effects on centred columns into the reported ones.
void uncentre_effects(const Layout& layout, const regression::Parameters& parameters, std::span<double> row);

}  // namespace halfturn::multilevel
