// Predictions as CSV, with one line for each row of the table.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "cli/output_file.hpp"
#include "halfturn/predict.hpp"

namespace halfturn::cli {

/// Opens each line with its row's number and the kept columns.
class Lines {
 public:
  /// The columns to keep must have been read as label_columns. Throws InputError if the table lacks one.
  Lines(const Table& table, std::span<const std::string> keep);

  std::string header(std::span<const std::string> names) const;
  void open(std::string& text, std::size_t row) const;

 private:
  std::vector<TableColumn> columns_;
  std::vector<std::vector<std::size_t>> cell_offsets_;  ///< For each column, those of its rows in `cells`.
};

/// Rows that were skipped get NA, so that the lines stay in step with the table's.
void write_summaries(const Predictor& predictor, const Predictions& predictions, const Lines& lines,
                     OutputFile& output, Executor& executor);

/// A line for each row and output, with a cell for each draw.
void write_draws(const Predictor& predictor, Quantity quantity, const Lines& lines, OutputFile& output,
                 Executor& executor);

}  // namespace halfturn::cli
