// Turns group terms into a design's groupings.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "design/design.hpp"
#include "design/variable.hpp"
#include "formula/terms.hpp"

namespace halfturn {

/// Some terms, with the role and the value of each of their variables.
struct Side {
  Terms terms;
  std::vector<std::optional<Role>> roles;  ///< Nothing for a variable that is only mentioned to remove it.
  std::vector<Variable> variables;
};

struct GroupSides {
  Side effects;
  Side factors;
  bool correlated = true;
};

/// Fills in `groupings`, with the levels that the rows have. Throws InputError.
void add_groupings(std::span<GroupSides> groups, Design& design, Executor& executor);

/// For a fit. Throws InputError if the grouping has one level.
void record_levels(const Grouping& grouping, Coding& coding);
/// For new data. `groups` are those that add_groupings() was given.
void use_recorded_levels(Grouping& grouping, std::span<const GroupSides> groups, const Coding& coding);

}  // namespace halfturn
