// Fills the columns of a table from delimited text.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <utility>

#include "base/batches.hpp"
#include "base/collective.hpp"
#include "base/huge_pages.hpp"
#include "base/text.hpp"
#include "halfturn/error.hpp"
#include "halfturn/table.hpp"
#include "halfturn/table_share.hpp"
#include "table/categories.hpp"
#include "table/chunks.hpp"
#include "table/decoding.hpp"
#include "table/dictionary.hpp"
#include "table/stretch.hpp"
#include "table/summary_rows.hpp"

namespace halfturn {
namespace {

/// Makes room for `needed` items and the `expected` total, so that a column is seldom moved. Room that is
/// never written takes no memory.
template <class Item>
void make_room(std::vector<Item>& items, std::size_t needed, std::size_t expected) {
  if (needed <= items.capacity()) return;
  items.reserve(std::max({needed, expected + expected / 8, items.capacity() * 3 / 2}));
  prefer_huge_pages(items.data(), expected * sizeof(Item));
}

/// Collects one field. If a field of numbers turns out to hold a word, it has to be read again as text.
class ColumnReader {
 public:
  ColumnReader(std::size_t place, const TableLayout& layout)
      : place_(place), layout_(&layout), words_(layout.fields[place].words) {}

  /// Adds the field to those that chunks are to convert, if it is read as numbers.
  void enlist(std::vector<std::size_t>& numeric) {
    slot_ = numeric.size();
    if (!words_) numeric.push_back(place_);
  }

  void append(const Chunk& chunk, std::size_t expected_rows) {
    const std::size_t rows = chunk.records.size();
    if (words_) {
      const std::size_t before = codes_.size();
      make_room(codes_, before + rows, expected_rows);
      codes_.resize(before + rows);
      for (std::size_t row = 0; row < rows; ++row)
        codes_[before + row] = dictionary_.code(chunk.records.cell(row, place_));
      return;
    }
    met_word_ = met_word_ || chunk.has_word[slot_] != 0;
    if (met_word_) return;
    make_room(values_, values_.size() + rows, expected_rows);
    const auto first = chunk.numbers.begin() + slot_ * rows;
    values_.insert(values_.end(), first, first + rows);
    if (!layout_->fields[place_].keeps_cells) return;
    for (std::size_t row = 0; row < rows; ++row) cells_.append(trim(chunk.records.cell(row, place_))) += '\n';
  }

  /// Whether the field has to be read again, for which it is then ready.
  bool restart(Team& team) {
    if (!any(team, met_word_)) return false;
    values_ = std::vector<double>();
    std::string().swap(cells_);
    words_ = true;
    return true;
  }

  TableColumn finish(Team& team, std::size_t rows_before) && {
    const std::string& name = layout_->fields[place_].name;
    const Spelling& spelling = layout_->spelling;
    if (words_)
      return categorize(name, std::move(codes_), std::move(dictionary_).take_texts(), spelling, team,
                        rows_before, layout_->fields[place_].keeps_cells);
    for (const std::string& missing : spelling.missing) {
      if (const std::optional<double> code = parse_number(missing, spelling.decimal)) {
        std::ranges::replace(values_, *code, std::numeric_limits<double>::quiet_NaN());
      }
    }
    TableColumn column = TableColumn::numeric(name, std::move(values_));
    if (spelling.decimal != '.') std::ranges::replace(cells_, spelling.decimal, '.');
    column.cells = std::move(cells_);
    return column;
  }

  std::size_t place() const { return place_; }

 private:
  std::size_t place_;
  std::size_t slot_ = 0;  ///< Among the converted fields.
  const TableLayout* layout_;
  bool words_;
  bool met_word_ = false;
  std::vector<double> values_;
  std::string cells_;
  std::vector<std::int32_t> codes_;
  Dictionary dictionary_;
};

std::vector<ColumnReader> make_readers(const TableLayout& layout) {
  std::vector<ColumnReader> readers;
  for (std::size_t place = 0; place < layout.fields.size(); ++place) {
    if (layout.fields[place].wanted) readers.emplace_back(place, layout);
  }
  return readers;
}

StretchRead fill(std::span<ColumnReader* const> readers, const TableSource& source, const TableLayout& layout,
                 const Stretch& stretch, Executor& executor) {
  std::vector<std::size_t> numeric;
  for (ColumnReader* reader : readers) reader->enlist(numeric);
  std::size_t rows = 0;
  return for_each_chunk(source, layout, stretch, numeric, executor, [&](std::span<const Chunk> chunks) {
    const std::size_t before = rows;
    for (const Chunk& chunk : chunks) rows += chunk.records.size();
    if (rows == before) return;
    const double share =
        static_cast<double>(chunks.back().end - stretch.begin) / (stretch.through - stretch.begin);
    const auto expected_rows = static_cast<std::size_t>(rows / share);
    for_each_in_batches(executor, readers.size(), rows - before, [&](std::size_t index) {
      for (const Chunk& chunk : chunks) readers[index]->append(chunk, expected_rows);
    });
  });
}

bool is_empty(const TableColumn& column) {
  return column.type == ColumnType::numeric &&
         std::ranges::all_of(column.values, [](double value) { return std::isnan(value); });
}

Table read(TableSource& source, const TableOptions& options, Team& team, Executor& executor) {
  const TableLayout layout = find_layout(source, options);
  Table table{.notes = layout.notes};
  for (const Field& field : layout.fields) {
    if (!field.wanted && !field.name.empty()) table.skipped.push_back(field.name);
  }
  std::vector<ColumnReader> readers;
  std::vector<ColumnReader*> pending;
  StretchRead own;
  const Stretch stretch = read_own_stretch(source, layout, team, [&](const Stretch& tried) {
    readers = make_readers(layout);
    pending.clear();
    for (ColumnReader& reader : readers) pending.push_back(&reader);
    return own = fill(pending, source, layout, tried, executor);
  });
  if (total(team, own.rows) == 0)
    throw InputError(source.title() + " has a header but no rows. Export it again with its data.");
  if (!options.keep_totals && any(team, own.has_total_label || own.ends_with_summary_label)) {
    // Every member scans the whole table, and so reaches the same decision.
    if (std::optional<SummaryRows> summary = find_summary_rows(source, layout, executor)) {
      readers.clear();
      source.truncate(summary->offset);
      TableOptions remaining = options;
      remaining.keep_totals = true;
      table = read(source, remaining, team, executor);
      table.notes.push_back(std::move(summary->note));
      return table;
    }
  }
  std::erase_if(pending, [&](ColumnReader* reader) { return !reader->restart(team); });
  if (!pending.empty()) fill(pending, source, layout, stretch, executor);

  table.columns.resize(readers.size());
  for_each_in_batches(in_step(team, executor), readers.size(), own.rows, [&](std::size_t index) {
    table.columns[index] = std::move(readers[index]).finish(team, stretch.rows_before);
  });
  for (std::size_t index = 0; index < readers.size(); ++index) {
    if (!table.columns[index].name.empty() || is_empty(table.columns[index])) continue;
    throw InputError(fmt::format("{} has values in column {}, which has no name. Name it in the header.",
                                 source.title(), readers[index].place() + 1));
  }
  std::erase_if(table.columns, [](const TableColumn& column) { return column.name.empty(); });
  for (const TableColumn& column : table.columns) {
    if (std::string note = note_on_lookalikes(column); !note.empty())
      table.notes.emplace_back("similar_levels", std::move(note));
  }
  return table;
}

}  // namespace

Table read_table(const std::string& path, const TableOptions& options, Executor& executor) {
  return read_table_share(path, options, team_of_one(), executor);
}

Table read_table_share(const std::string& path, const TableOptions& options, Team& team, Executor& executor) {
  std::error_code unreadable;
  if (team.size() > 1 && (path == "-" || std::filesystem::is_other(path, unreadable))) {
    throw InputError(
        "Each rank reads its own part of the table, so it cannot come from a pipe. Save it to a file that "
        "all ranks can read.");
  }
  TableSource source = decode_source(TableSource::open(path), options.encoding, executor);
  Table table = read(source, options, team, executor);
  table.source = {path, options};
  return table;
}

Table parse_table(std::string_view text, const TableOptions& options, Executor& executor) {
  TableSource source = decode_source(TableSource::view(text), options.encoding, executor);
  Table table = read(source, options, team_of_one(), executor);
  table.source.options = options;
  return table;
}

}  // namespace halfturn
