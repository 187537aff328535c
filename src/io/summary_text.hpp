// The parts of the printed summary that the report shows too.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "halfturn/summary.hpp"

namespace halfturn::io {

/// A line each for the method, the draws, and the diagnostics of the transitions.
std::string run_text(const Fit& fit, const Summary& summary);

/// The name, mean, sd, three quantiles, MCSE, bulk and tail ESS, and R-hat, each rounded as it deserves.
std::vector<std::string> summary_row(const Column& column, const ColumnSummary& figures);

/// The columns with the smallest ESS and with the largest R-hat; columns.size() for none.
std::array<std::size_t, 2> worst_columns(const std::vector<ColumnSummary>& columns);

}  // namespace halfturn::io
