// Applies a formula to a table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "design/design.hpp"
#include "halfturn/executor.hpp"
#include "halfturn/table.hpp"

namespace halfturn {

struct DesignOptions {
  std::string weights;       ///< The column of row weights; empty if there is none.
  bool categories = false;   ///< The response has levels even if it is numeric.
  bool cutpoints = false;    ///< They take the intercept's place, so factors are coded as if there were one.
  std::size_t revision = 2;  ///< RegressionOptions::revision. In 1, labels are numbers, and text is ordered.
};

/// The columns that build_design() will read, for TableOptions::columns: empty (all) if the formula has a
/// dot. Throws InputError if the formula does not parse, so call it before reading a large file.
std::vector<std::string> needed_columns(std::string_view formula, const DesignOptions& options = {});

/// Those that it uses as labels, for TableOptions::label_columns.
std::vector<std::string> get_label_columns(std::string_view formula, const DesignOptions& options = {});

/// Move the table in: its columns become the design's without a copy. Throws InputError.
Design build_design(std::string_view formula, Table table, const DesignOptions& options = {},
                    Executor& executor = serial_executor(), Team& team = team_of_one());

}  // namespace halfturn
