// Decides what a column of text is: categories, truth values, or numbers gone wrong.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "halfturn/table.hpp"
#include "halfturn/team.hpp"
#include "table/number.hpp"

namespace halfturn {

/// The column whose cells are `texts[codes[row]]`. Texts that differ only in padding are one level.
/// In a team, it has the levels of all members, and `rows_before` are those of the earlier ones.
TableColumn categorize(std::string name, std::vector<std::int32_t> codes, std::vector<std::string> texts,
                       const Spelling& spelling, Team& team = team_of_one(), std::size_t rows_before = 0,
                       bool keeps_cells = false);

/// Names two levels that differ only in case, spaces or a final full stop; empty if there are none.
std::string note_on_lookalikes(const TableColumn& column);
/// The text of that note.
std::string describe_similar_levels(std::string_view column, std::string_view first, std::string_view second);

}  // namespace halfturn
