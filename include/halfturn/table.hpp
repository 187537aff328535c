// Named columns of numbers or categories, and how to read them from a delimited text file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halfturn/executor.hpp"
#include "halfturn/message.hpp"

namespace halfturn {

enum class ColumnType { numeric, categorical, logical };

/// One variable. Make it with numeric(), categorical(), text() or logical().
struct TableColumn {
  std::string name;
  ColumnType type = ColumnType::numeric;
  std::vector<double> values;       ///< Of a numeric column; NaN is missing.
  std::vector<std::int32_t> codes;  ///< Of the others: an index into `levels` for each row; -1 is missing.
  std::vector<std::string> levels;  ///< In the column's own order; FALSE, TRUE if it is logical.

  /// Set by the reader where the file leaves the type in doubt (numbers with a stray word, say): the message
  /// with which a formula refuses the column, unless factor() asks for categories.
  std::string doubt;

  /// Of a numeric or logical column: empty, or the text of each cell followed by '\n', with a point as the
  /// decimal mark. Where a formula uses the column as labels, they are this text: 1.10 is not 1.1.
  std::string cells;
  bool is_ordered = false;  ///< Whether the order of `levels` is declared, as an ordinal response needs.

  static TableColumn numeric(std::string name, std::vector<double> values);
  /// The levels are in their declared order. The first that occurs in the fitted rows is the reference.
  static TableColumn categorical(std::string name, std::vector<std::int32_t> codes,
                                 std::vector<std::string> levels);
  /// Categories with levels in code-point order. An empty string is missing.
  static TableColumn text(std::string name, const std::vector<std::string>& cells);
  /// The same, for the cells `texts[codes[row]]`. A code of -1 is missing.
  static TableColumn text(std::string name, std::vector<std::int32_t> codes, std::vector<std::string> texts);
  /// 0 is FALSE, 1 is TRUE and -1 is missing.
  static TableColumn logical(std::string name, std::vector<std::int32_t> codes);

  std::size_t size() const { return type == ColumnType::numeric ? values.size() : codes.size(); }
};

struct TableOptions {
  std::vector<std::string> na;       ///< Spellings of a missing value, beside the empty cell and NA.
  std::vector<std::string> columns;  ///< The columns to keep (empty: all). Names not in the file are ignored.
  char delimiter = 0;                ///< Between cells; 0 finds it. ' ' also stands for runs of whitespace.
  char decimal = 0;                  ///< The decimal mark, '.' or ','; 0 finds it.
  std::string encoding;              ///< As iconv names it; empty for UTF-8.
  bool keep_totals = false;          ///< Treat rows that look like totals or means as observations.
  /// The columns that keep TableColumn::cells. By default all do, which takes as much memory as their text.
  std::optional<std::vector<std::string>> label_columns;
};

/// The file that a table was read from, which a fit records so as to find it again.
struct TableFile {
  std::string path;  ///< Empty if there is none.
  TableOptions options;
};

/// Columns of equal length.
struct Table {
  std::vector<TableColumn> columns;
  std::vector<std::string> skipped;  ///< Names of the file's other columns, for messages.
  std::vector<Message> notes;        ///< Sentences for the user on how the file was understood.
  TableFile source;

  std::size_t rows() const { return columns.empty() ? 0 : columns.front().size(); }
};

/// Reads a table with a header, from a file or from standard input ("-"). It may be compressed. Throws
/// InputError.
Table read_table(const std::string& path, const TableOptions& options = {},
                 Executor& executor = serial_executor());

/// As read_table(), from the contents of a file.
Table parse_table(std::string_view text, const TableOptions& options = {},
                  Executor& executor = serial_executor());

}  // namespace halfturn
