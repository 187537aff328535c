// A fit as one HTML page that needs no network and runs no script.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "halfturn/executor.hpp"
#include "halfturn/fit.hpp"
#include "halfturn/message.hpp"
#include "halfturn/output.hpp"
#include "halfturn/summary.hpp"
#include "halfturn/table.hpp"

namespace halfturn {

struct ReportOptions {
  std::string title;  ///< By default the formula, or the model's name.
  /// Variables or rows of the summary whose chains to plot. By default the worst mixed, and then the first.
  std::vector<std::string> parameters;
  /// A regression's table. By default it is read from its file; if that fails, the page says what it lacks.
  std::optional<Table> table;
  /// Another model's data, in CmdStan's JSON format, which holds the observations of the predictive check.
  std::string data_json;
  std::string replicates;  ///< The variable that replicates them. By default one named like y_rep or y_pred.
  std::string observed;    ///< Their name in the data. By default that of the replicates, less its ending.
  bool loo = true;         ///< Cross-validate, if the fit allows it.
};

struct Report {
  std::string html;
  std::vector<Message> notes;  ///< What the page had to leave out, and how to get it.
};

/// Throws InputError.
Report make_report(const Fit& fit, const Summary& summary, ReportOptions options = {},
                   Executor& executor = serial_executor());

}  // namespace halfturn
