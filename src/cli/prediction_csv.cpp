// Formats predictions on all threads, and writes them in the table's order.
#include "cli/prediction_csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/terminal.hpp"
#include "design/frame.hpp"
#include "io/csv_cell.hpp"
#include "io/number_rows.hpp"
#include "table/number.hpp"

namespace halfturn::cli {
namespace {

/// A level such as -1 is a number, which no spreadsheet runs.
std::string level_cell(const std::string& level) {
  const std::optional<double> number = parse_number(level);
  return number && std::isfinite(*number) ? level : io::text_cell(level);
}

/// `category` has the cell of each category if the value is the index of one.
void append_value(std::string& text, double value, std::span<const std::string> category) {
  text += ',';
  if (category.empty() || std::isnan(value)) {
    io::append_number(text, value);
  } else {
    text += category[static_cast<std::size_t>(value)];
  }
}

/// Ends the line too.
void append_draws(std::string& text, std::span<const double> draws, std::span<const std::string> category) {
  if (!category.empty()) {
    for (const double value : draws) append_value(text, value, category);
    text += '\n';
    return;
  }
  text += ',';
  const std::size_t start = text.size();
  text.resize(start + draws.size() * io::number_room);
  text.resize(io::write_number_rows(&text[start], draws, draws.size(), 0) - text.data());
}

std::vector<std::string> category_cells(const Predictor& predictor) {
  std::vector<std::string> cells = predictor.categories();
  std::ranges::transform(cells, cells.begin(), level_cell);
  return cells;
}

/// Formats `count` rows of `cells` numbers each on all threads, and writes them in order.
void write_rows(OutputFile& output, std::size_t count, std::size_t cells, Executor& executor,
                const std::function<void(std::string&, std::size_t first, std::size_t last)>& format) {
  const std::size_t size = std::max<std::size_t>(1, 65'536 / cells);
  std::vector<std::string> texts(2 * executor.concurrency());
  for (std::size_t start = 0; start < count; start += size * texts.size()) {
    executor.for_each(texts.size(), [&](std::size_t k) {
      texts[k].clear();
      format(texts[k], std::min(count, start + k * size), std::min(count, start + (k + 1) * size));
    });
    if (interrupt_requested()) throw Interrupted();
    for (const std::string& text : texts) output.write(text);
  }
}

}  // namespace

Lines::Lines(const Table& table, std::span<const std::string> keep) {
  for (const std::string& name : keep) {
    const auto found = std::ranges::find(table.columns, name, &TableColumn::name);
    if (found == table.columns.end()) Frame(table).find(name);
    TableColumn& column = columns_.emplace_back(*found);
    std::ranges::transform(column.levels, column.levels.begin(), level_cell);
    std::vector<std::size_t>& offsets = cell_offsets_.emplace_back(1, 0);
    for (std::size_t index = 0; index < column.cells.size(); ++index) {
      if (column.cells[index] == '\n') offsets.push_back(index + 1);
    }
  }
}

std::string Lines::header(std::span<const std::string> names) const {
  std::string line = "row";
  for (const TableColumn& column : columns_) {
    // The predictions keep their names.
    const bool taken = column.name == "row" || std::ranges::count(names, column.name) > 0;
    line += ',' + io::text_cell(taken ? "data_" + column.name : column.name);
  }
  for (const std::string& name : names) line += ',' + (name.ends_with(']') ? io::text_cell(name) : name);
  return line + '\n';
}

void Lines::open(std::string& text, std::size_t row) const {
  text += std::to_string(row + 1);
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const TableColumn& column = columns_[index];
    text += ',';
    if (column.type == ColumnType::numeric ? std::isnan(column.values[row]) : column.codes[row] < 0) {
      text += "NA";
    } else if (column.type == ColumnType::categorical) {
      text += column.levels[column.codes[row]];
    } else {
      const std::vector<std::size_t>& offsets = cell_offsets_[index];
      text += level_cell(column.cells.substr(offsets[row], offsets[row + 1] - offsets[row] - 1));
    }
  }
}

void write_summaries(const Predictor& predictor, const Predictions& predictions, const Lines& lines,
                     OutputFile& output, Executor& executor) {
  const std::size_t width = predictions.columns.size();
  const std::vector<std::string> categories = category_cells(predictor);
  std::vector<const double*> values(predictor.table_rows());
  for (std::size_t row = 0; row < predictor.rows(); ++row)
    values[predictor.table_row(row)] = &predictions.values[row * width];
  output.write(lines.header(predictions.columns));
  write_rows(output, values.size(), width, executor,
             [&](std::string& text, std::size_t first, std::size_t last) {
               for (std::size_t row = first; row < last; ++row) {
                 lines.open(text, row);
                 for (std::size_t k = 0; k < width; ++k) {
                   append_value(
                       text, values[row] == nullptr ? NAN : values[row][k],
                       std::span(categories).first(k == predictions.category_column ? categories.size() : 0));
                 }
                 text += '\n';
               }
             });
}

void write_draws(const Predictor& predictor, Quantity quantity, const Lines& lines, OutputFile& output,
                 Executor& executor) {
  std::vector<std::string> outputs = predictor.outputs(quantity);
  const bool named = !outputs[0].empty();
  std::ranges::transform(outputs, outputs.begin(), level_cell);
  const auto categories =
      quantity == Quantity::response ? category_cells(predictor) : std::vector<std::string>();
  std::vector<std::string> names(named ? 1 : 0, "category");
  for (std::size_t draw = 1; draw <= predictor.draws(); ++draw) names.push_back(fmt::format("draw_{}", draw));
  output.write(lines.header(names));
  write_rows(output, predictor.rows(), outputs.size() * names.size(), executor,
             [&](std::string& text, std::size_t first, std::size_t last) {
               predictor.visit(quantity, first, last - first,
                               [&](std::size_t row, std::size_t k, std::span<const double> draws) {
                                 lines.open(text, predictor.table_row(row));
                                 if (named) text += ',' + outputs[k];
                                 append_draws(text, draws, categories);
                               });
             });
}

}  // namespace halfturn::cli
