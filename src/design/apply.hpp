// Applies the formula of a fit to new data, with the levels and constants that the fit found.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "design/design.hpp"
#include "halfturn/executor.hpp"
#include "halfturn/table.hpp"

namespace halfturn {

/// The columns that apply_coding() will read, for TableOptions::columns.
std::vector<std::string> coded_columns(std::string_view coding_json, bool with_response,
                                       bool with_groups = true);

/// Those that it uses as labels, for TableOptions::label_columns.
std::vector<std::string> get_coded_label_columns(std::string_view coding_json);

/// `coding_json` is a Design::coding_json. The weights are read with the response. Groups that the fit never
/// saw are numbered from Grouping::fitted_levels on; any other unseen level throws InputError.
Design apply_coding(std::string_view coding_json, Table table, bool with_response,
                    Executor& executor = serial_executor(), bool with_groups = true);

}  // namespace halfturn
