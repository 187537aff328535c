// The columns of a table that a model uses, and the rows in which none of them is missing.
#include "design/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/batches.hpp"
#include "base/collective.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "halfturn/error.hpp"

namespace halfturn {
namespace {

constexpr std::size_t items_listed = 5;

bool is_missing(const TableColumn& column, std::size_t row) {
  return column.type == ColumnType::numeric ? std::isnan(column.values[row]) : column.codes[row] < 0;
}

/// Also checks what a caller who fills in a table could get wrong.
std::size_t count_missing(const TableColumn& column, std::size_t rows) {
  if (column.size() != rows) {
    throw InputError(fmt::format("Column {} has {}, but the first column has {}. Give them the same length.",
                                 quote(column.name), counted(column.size(), "row"), rows));
  }
  if (column.type == ColumnType::numeric) {
    return std::ranges::count_if(column.values, [](double value) { return std::isnan(value); });
  }
  // std::minmax would branch on every pair of codes.
  std::int32_t least = 0;
  std::int32_t greatest = -1;
  for (const std::int32_t code : column.codes) {
    least = std::min(least, code);
    greatest = std::max(greatest, code);
  }
  if (least < -1 || greatest >= std::ssize(column.levels)) {
    throw InputError(fmt::format(
        "Column {} has {} but the code {}. Count levels from 0, with -1 for missing.", quote(column.name),
        counted(column.levels.size(), "level"), least < -1 ? least : greatest));
  }
  return least < 0 ? std::ranges::count(column.codes, -1) : 0;
}

/// Grows into "a, b, c, d, e, ...".
class ShortList {
 public:
  bool full() const { return count_ > items_listed; }
  void add(const std::string& item) {
    if (full()) return;
    text_ += (count_ == 0 ? "" : ", ") + (count_ < items_listed ? item : "...");
    ++count_;
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::size_t count_ = 0;
};

}  // namespace

Frame::Frame(Table table, Team& team)
    : table_(std::move(table)),
      team_(team),
      all_rows_(table_.rows()),
      rows_before_(total_before(team, all_rows_)),
      team_rows_(total(team, all_rows_)),
      uses_(table_.columns.size()) {
  places_.reserve(table_.columns.size());
  for (std::size_t place = 0; place < table_.columns.size(); ++place) {
    const auto [entry, added] = places_.try_emplace(table_.columns[place].name, place);
    if (!added) entry->second = repeated;
  }
}

std::size_t Frame::find(std::string_view name) const {
  const auto entry = places_.find(name);
  if (entry != places_.end() && entry->second != repeated) return entry->second;
  std::vector<std::string_view> names(table_.skipped.begin(), table_.skipped.end());
  for (const TableColumn& column : table_.columns) names.emplace_back(column.name);
  if (entry != places_.end()) {
    throw InputError(fmt::format("The table has {} columns named {}. Rename all but one.",
                                 std::ranges::count(names, name), quote(name)));
  }
  if (names.empty())
    throw InputError("The table has no columns. Give it one for each variable of the formula.");
  std::string message = fmt::format("The table has no column {}. {} {}.", quote(name),
                                    names.size() == 1 ? "Its only column is" : "The nearest names are",
                                    nearest_names(name, names));
  if (names.size() == 1) message += " If that is several names, give their delimiter with --delimiter.";
  if (!std::ranges::all_of(names, is_utf8))
    message += " The header is not UTF-8. Name the table's encoding, as in --encoding WINDOWS-1252.";
  // How the header was found may be the cause.
  for (const std::string& note : table_.notes) message += " " + note;
  throw InputError(message);
}

std::string Frame::select_rows(Executor& executor) {
  const std::size_t offered = team_rows_;
  if (offered == 0) throw InputError("The table has no rows. Give it one for each observation.");
  std::vector<std::size_t> missing(uses_.size());
  for_each_in_batches(executor, uses_.size(), all_rows_, [&](std::size_t place) {
    if (uses_[place] > 0) missing[place] = count_missing(table_.columns[place], all_rows_);
  });
  add_counts(team_, missing);
  std::vector<bool> dropped;
  ShortList causes;
  for (std::size_t place = 0; place < missing.size(); ++place) {
    if (missing[place] == 0) continue;
    const TableColumn& column = table_.columns[place];
    if (missing[place] == offered) {
      throw InputError(fmt::format("Column {} has no values. Fill it in, or leave it out of the formula.",
                                   quote(column.name)));
    }
    causes.add(fmt::format("{} in {}", missing[place], quote(column.name)));
    dropped.resize(all_rows_);
    for (std::size_t row = 0; row < all_rows_; ++row) dropped[row] = dropped[row] || is_missing(column, row);
  }
  if (causes.text().empty()) return "";

  ShortList examples;
  for (const std::size_t number : drop(dropped)) examples.add(std::to_string(number));
  if (team_rows_ == 0) {
    throw InputError(fmt::format(
        "Every row has a missing value ({}). Fill them in, or leave the emptiest columns out of the formula.",
        causes.text()));
  }
  const std::size_t lost = offered - team_rows_;
  return fmt::format("Dropped {} of {} for missing values ({}): {} {}{}", lost, counted(offered, "row"),
                     causes.text(), lost == 1 ? "row" : "rows", examples.text(), examples.full() ? "" : ".");
}

std::vector<std::size_t> Frame::drop(const std::vector<bool>& dropped) {
  std::vector<std::size_t> numbers;
  drops_ = true;
  kept_.reserve(all_rows_);
  for (std::size_t row = 0; row < all_rows_; ++row) {
    if (!dropped[row]) kept_.push_back(row);
    if (dropped[row] && numbers.size() <= items_listed) numbers.push_back(rows_before_ + row + 1);
  }
  team_rows_ = total(team_, kept_.size());
  return gather_all(team_, std::move(numbers));
}

TableColumn Frame::take(std::string_view name) {
  const std::size_t place = find(name);
  TableColumn& column = table_.columns[place];
  if (uses_[place] > 1) return column;
  // The name stays behind, as a key of places_.
  return {
      column.name,  column.type, std::move(column.values), std::move(column.codes), std::move(column.levels),
      column.doubt, {},          column.is_ordered};
}

}  // namespace halfturn
