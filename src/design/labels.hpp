// Keeps the text of numbers that serve as labels, so that 1.1 and 1.10 are different groups.
#pragma once

#include <string>
#include <vector>

#include "design/coding.hpp"
#include "formula/expression.hpp"
#include "halfturn/table.hpp"
#include "halfturn/team.hpp"

namespace halfturn {

/// Appends the names of the columns that the variable uses as labels. `is_factor` says that its own value
/// becomes a factor.
void collect_label_columns(const Expression& variable, bool is_factor, std::vector<std::string>& names);

/// In a fit, gives each numeric column in `label_columns` the codes and levels of its cells' text, beside its
/// values, and records how in `coding.labels`. Both lists of names are sorted.
void fit_labels(Table& table, std::span<const std::string> used_columns,
                std::span<const std::string> label_columns, Coding& coding, Team& team);

/// The same for new data, as the fit recorded it.
void apply_labels(Table& table, const Coding& coding);

/// Whether it is a string, or a call of c() with one.
bool is_string_list(const Expression& node);

/// Makes a numeric value match numbers by value, whatever their text.
void discard_labels(TableColumn& value);

/// The `strings` of a formula as `levels` spell them: "12.0" stands for the level "12" unless it is one
/// itself.
std::vector<std::string> resolve_levels(std::vector<std::string> strings,
                                        std::span<const std::string> levels);

}  // namespace halfturn
