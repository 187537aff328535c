// Turns diagnostics into plain warnings, each with a remedy.
#pragma once

#include <string>
#include <vector>

#include "halfturn/message.hpp"
#include "halfturn/summary.hpp"

namespace halfturn::analysis {

inline constexpr double rhat_limit = 1.01;
inline double ess_limit(std::size_t chains) { return chains < 4 ? 100.0 * chains : 400; }

/// The run's own warnings, then one for each thing that is wrong with the draws.
std::vector<Message> warnings_for(const Fit& fit, const Summary& summary);

std::vector<Message> get_diagnostic_notes(const Summary& summary);

/// The smaller of a column's bulk and tail ESS.
double smallest_ess(const ColumnSummary& column);

}  // namespace halfturn::analysis
