// Finds rows that hold totals or means of other rows, and so are not observations.
#pragma once

#include <cstddef>
#include <optional>

#include "halfturn/executor.hpp"
#include "halfturn/message.hpp"
#include "table/layout.hpp"

namespace halfturn {

/// The summary rows at the end of a table.
struct SummaryRows {
  std::size_t offset = 0;  ///< Of the first, in the source.
  Message note;
};

/// Reads the whole table, and compares rows that have a summary's label with the others. The result does not
/// depend on the columns that are selected. Throws InputError for totals among the observations, and for a
/// last row that is labelled as a summary but whose numbers do not confirm it.
std::optional<SummaryRows> find_summary_rows(const TableSource& source, const TableLayout& layout,
                                             Executor& executor);

}  // namespace halfturn
