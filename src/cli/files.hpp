// What commands share in reading fits and tables.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "halfturn/fit.hpp"
#include "halfturn/table.hpp"

namespace halfturn::cli {

/// One folder or file of draws, or a file for each chain.
Fit load_fit(const std::vector<std::string>& paths, Executor& executor);

void add_table_arguments(std::vector<Argument>& arguments, TableOptions& options);

/// What the commands that apply a saved fit to data have in common.
struct DataRequest {
  std::optional<std::string> path;
  TableOptions table;
  Options options;

  std::unique_ptr<Executor> make_executor() const;
  /// The columns that the regression needs, and `more`, from `path`.
  Table read(const Fit& fit, Executor& executor, std::span<const std::string> more = {},
             bool is_fitted_table = true) const;
};

/// `help` is that of --data.
void add_data_arguments(std::vector<Argument>& arguments, DataRequest& request, const std::string& help);

}  // namespace halfturn::cli
