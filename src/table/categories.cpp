// Decides what a column of text is: categories, truth values, or numbers gone wrong.
#include "table/categories.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/collective.hpp"
#include "base/text.hpp"
#include "table/looks.hpp"

namespace halfturn {
namespace {

/// Up to this many, texts such as "36 months" or "2024-01-01" are plausible as categories.
constexpr std::size_t few_levels = 12;

std::optional<bool> truth(std::string_view text) {
  const std::string lower = lower_case(text.substr(0, 6));
  if (lower == "true" || lower == "t") return true;
  if (lower == "false" || lower == "f") return false;
  return std::nullopt;
}

bool is_logical(const std::vector<std::string>& levels) {
  // An F on its own more likely stands for female.
  if (levels.empty() || (levels.size() == 1 && levels[0].size() == 1)) return false;
  return std::ranges::all_of(levels, [](const std::string& level) { return truth(level).has_value(); });
}

/// The text with each run of digits as one 0, and each run of letters as one a.
std::string shape_of(std::string_view text) {
  std::string shape;
  for (const char character : lower_case(text)) {
    const bool letter = (character >= 'a' && character <= 'z') || (character & 0x80) != 0;
    const char kind = is_digit(character) ? '0' : letter ? 'a' : character;
    if (!shape.ends_with(kind)) shape += kind;
  }
  return shape;
}

bool is_date(std::string_view text) {
  const std::string shape = shape_of(text);
  return std::ranges::any_of(std::array{"0-0-0", "0/0/0", "0.0.0", "0-a-0", "0 a 0", "a 0, 0", "0:0"},
                             [&](const char* start) { return shape.starts_with(start); });
}

/// Such as $12, 5%, 1,234.5, (3.5) or 3 kg; not a range such as 18-24.
bool is_quantity(std::string_view text) {
  for (const std::string_view sign : {"(", "-", "−", "$", "€", "£", "¥", " ", "-"}) {
    if (text.starts_with(sign)) text.remove_prefix(sign.size());
  }
  // The bytes after the space are those of the no-break spaces that set off thousands.
  const std::size_t digits = text.find_first_not_of("0123456789.,' \u00a0\u202f");
  const std::string_view unit = text.substr(std::min(text.size(), digits));
  return !text.empty() && is_digit(text[0]) && unit.size() <= 8 && std::ranges::none_of(unit, is_digit);
}

struct Example {
  std::size_t row = 0;  ///< In the whole table.
  std::int32_t code = 0;
};

/// A column of which each member has some rows.
struct SharedColumn {
  const TableColumn& column;
  Team& team;
  std::size_t rows_before;

  /// The first cell whose level passes the test.
  template <class Test>
  std::optional<Example> find(const Test& test) const {
    const auto cell =
        std::ranges::find_if(column.codes, [&](std::int32_t code) { return code >= 0 && test(code); });
    const std::size_t row = cell - column.codes.begin();
    return first_of(team,
                    row < column.size() ? std::optional(Example{rows_before + row, *cell}) : std::nullopt);
  }
};

/// Sums up which levels are numbers and which are words.
struct Census {
  std::size_t number_levels = 0;
  std::size_t word_levels = 0;
  std::size_t number_rows = 0;
  std::size_t word_rows = 0;
  std::optional<Example> first_word;
};

Census take_census(const SharedColumn& shared, char decimal) {
  enum Kind : char { missing, number, word };
  const TableColumn& column = shared.column;
  Census census;
  std::vector<Kind> kinds;
  kinds.reserve(column.levels.size());
  for (const std::string& level : column.levels) {
    kinds.push_back(is_missing_number(level) ? missing : parse_number(level, decimal) ? number : word);
  }
  census.number_levels = std::ranges::count(kinds, number);
  census.word_levels = std::ranges::count(kinds, word);
  if (census.number_levels == 0) return census;
  std::array<std::size_t, 3> rows{};
  for (const std::int32_t code : column.codes) ++rows[code < 0 ? missing : kinds[code]];
  add_counts(shared.team, rows);
  census.number_rows = rows[number];
  census.word_rows = rows[word];
  census.first_word = shared.find([&](std::int32_t code) { return kinds[code] == word; });
  return census;
}

std::string stray_word_remedy(std::string_view word, char decimal) {
  if (parse_number(word, decimal == '.' ? ',' : '.')) {
    return fmt::format("If its '{0}' is a decimal mark, say so with --decimal '{0}'; if not, remove it",
                       decimal == '.' ? ',' : '.');
  }
  return fmt::format("Correct the cell, or declare it missing with --na {}", quote(word));
}

std::string find_doubt(const SharedColumn& shared, char decimal) {
  const TableColumn& column = shared.column;
  const auto message = [&](std::string_view contents, Example cell, std::string_view remedy) {
    return fmt::format("Column {} {} {} in row {}. {}. To use the column as categories, wrap it in factor().",
                       quote(column.name), contents, quote(column.levels[cell.code]), cell.row + 1, remedy);
  };
  const Census census = take_census(shared, decimal);
  if (census.word_rows > 0 &&
      (census.number_levels >= census.word_levels || census.number_rows >= 4 * census.word_rows)) {
    const std::string& word = column.levels[census.first_word->code];
    return message("holds numbers, but has", *census.first_word, stray_word_remedy(word, decimal));
  }
  const auto first_of_most = [&](auto test, std::size_t allowed) -> std::optional<Example> {
    const std::size_t count = census.word_levels > allowed ? std::ranges::count_if(column.levels, test) : 0;
    if (2 * count <= column.levels.size()) return std::nullopt;
    return shared.find([&](std::int32_t code) {
      return test(column.levels[code]) && !parse_number(column.levels[code], decimal);
    });
  };
  const char other = decimal == '.' ? ',' : '.';
  if (const auto cell =
          first_of_most([&](auto& level) { return parse_number(level, other).has_value(); }, 0)) {
    return message("holds numbers such as", *cell, stray_word_remedy(column.levels[cell->code], decimal));
  }
  if (const auto cell = first_of_most(is_date, few_levels)) {
    return message("holds dates or times, such as", *cell,
                   "Turn them into numbers, such as days since the start, or leave the column out");
  }
  if (const auto cell = first_of_most(is_quantity, few_levels)) {
    return message("holds numbers with units or separators, such as", *cell, "Save them as plain numbers");
  }
  return "";
}

}  // namespace

std::string describe_similar_levels(std::string_view column, std::string_view first,
                                    std::string_view second) {
  return fmt::format(
      "Column {} has both {} and {}, which count as different levels. If they are one, spell them alike.",
      quote(column), quote(first), quote(second));
}

std::string note_on_lookalikes(const TableColumn& column) {
  std::unordered_map<std::string, const std::string*> seen;
  const bool accents_apart = std::ranges::any_of(column.levels, has_accent_apart);
  for (const std::string& level : column.levels) {
    const auto [entry, added] = seen.try_emplace(looks_of(level, accents_apart), &level);
    if (!added) return describe_similar_levels(column.name, *entry->second, level);
  }
  return "";
}

TableColumn categorize(std::string name, std::vector<std::int32_t> codes, std::vector<std::string> texts,
                       const Spelling& spelling, Team& team, std::size_t rows_before, bool keeps_cells) {
  const std::size_t first_own = gather_texts(team, texts);
  std::vector<std::pair<std::string_view, std::int32_t>> sorted;
  for (std::size_t code = 0; code < texts.size(); ++code) {
    const std::string_view text = trim(texts[code]);
    if (std::ranges::find(spelling.missing, text) == spelling.missing.end()) sorted.emplace_back(text, code);
  }
  std::ranges::sort(sorted);  // The order of UTF-8 bytes is the order of code points.
  std::vector<std::string> levels;
  std::vector<std::int32_t> recoded(texts.size(), -1);
  for (const auto& [text, code] : sorted) {
    if (levels.empty() || levels.back() != text) levels.emplace_back(text);
    recoded[code] = levels.size() - 1;
  }
  const bool logical = is_logical(levels);
  std::string cells;
  for (std::size_t row = 0; logical && keeps_cells && row < codes.size(); ++row)
    cells.append(trim(texts[first_own + codes[row]])) += '\n';
  for (std::int32_t& code : recoded) code = logical && code >= 0 ? *truth(levels[code]) : code;
  for (std::int32_t& code : codes) code = recoded[first_own + code];
  if (logical) {
    TableColumn column = TableColumn::logical(std::move(name), std::move(codes));
    column.cells = std::move(cells);
    return column;
  }

  TableColumn column = TableColumn::categorical(std::move(name), std::move(codes), std::move(levels));
  column.is_ordered = false;
  column.doubt = find_doubt({column, team, rows_before}, spelling.decimal);
  return column;
}

}  // namespace halfturn
