// Turns TableColumn::cells into levels, in numeric order.
#include "design/labels.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/collective.hpp"
#include "base/text.hpp"
#include "table/categories.hpp"
#include "table/dictionary.hpp"
#include "table/number.hpp"

namespace halfturn {
namespace {

/// "12" for "12.0", which is how pandas writes whole numbers in a column with missing values.
std::string_view trim_zero_fraction(std::string_view label) {
  if (!label.ends_with(".0")) return label;
  const std::string_view whole = label.substr(0, label.size() - 2);
  const std::string_view digits = whole.substr(whole.starts_with('-') ? 1 : 0);
  return !digits.empty() && std::ranges::all_of(digits, is_digit) ? whole : label;
}

struct Labels {
  std::vector<std::int32_t> codes;  ///< -1 where the value is missing.
  std::vector<std::string> texts;
};

/// Nothing if the column has no text, or if its values were changed after it was read.
std::optional<Labels> encode_cells(const TableColumn& column, std::string cells) {
  const std::size_t size = cells.size();
  cells.append(text_padding, '\0');
  const bool is_numeric = column.type == ColumnType::numeric;
  Labels labels;
  labels.codes.reserve(column.size());
  Dictionary dictionary;
  std::vector<double> values;
  for (std::size_t begin = 0, end = 0; begin < size; begin = end + 1) {
    end = std::min(size, cells.find('\n', begin));
    const std::size_t row = labels.codes.size();
    if (row == column.size()) return std::nullopt;
    const std::string_view cell(&cells[begin], end - begin);
    const bool is_missing = is_numeric ? std::isnan(column.values[row]) : column.codes[row] < 0;
    const std::int32_t code = labels.codes.emplace_back(is_missing ? -1 : dictionary.code(cell));
    if (is_missing || !is_numeric) continue;
    if (code == values.size()) values.push_back(parse_number(cell).value_or(NAN));
    if (values[code] != column.values[row]) return std::nullopt;
  }
  if (labels.codes.size() != column.size()) return std::nullopt;
  labels.texts = std::move(dictionary).take_texts();
  return labels;
}

/// Whether the labels need their final zeros: some end in a zero other than ".0", or differ only by ".0".
bool needs_verbatim_labels(const std::vector<std::string>& texts) {
  std::unordered_map<std::string_view, std::string_view> originals;
  return std::ranges::any_of(texts, [&](const std::string& text) {
    const std::string_view trimmed = trim_zero_fraction(text);
    const bool has_final_zero = trimmed.ends_with('0') && trimmed.find('.') != std::string_view::npos;
    return has_final_zero || originals.try_emplace(trimmed, text).first->second != text;
  });
}

/// `first_code` is the index in `labels.texts` that this member's codes count from.
void set_levels(TableColumn& column, Labels labels, std::size_t first_code, LabelMode mode) {
  // Long integers that round to one double are ordered by their digits.
  std::vector<std::tuple<double, std::size_t, std::string_view, std::size_t>> sorted;
  sorted.reserve(labels.texts.size());
  for (const std::string& text : labels.texts) {
    const std::string_view label = mode == LabelMode::trimmed ? trim_zero_fraction(text) : text;
    const double value = column.type == ColumnType::numeric ? parse_number(label).value_or(0) : 0;
    sorted.emplace_back(value, label.size(), label, sorted.size());
  }
  std::ranges::sort(sorted);
  std::vector<std::int32_t> new_codes(sorted.size());
  column.levels.clear();
  for (const auto& [value, size, label, code] : sorted) {
    if (column.levels.empty() || column.levels.back() != label) column.levels.emplace_back(label);
    new_codes[code] = column.levels.size() - 1;
  }
  for (std::int32_t& code : labels.codes) code = code < 0 ? -1 : new_codes[first_code + code];
  column.codes = std::move(labels.codes);
}

void note_equal_numbers(Table& table, const TableColumn& column) {
  const auto is_same_number = [](const std::string& left, const std::string& right) {
    const double value = parse_number(left).value_or(0);
    return std::abs(value) < 1e15 && value == parse_number(right);
  };
  const auto level = std::ranges::adjacent_find(column.levels, is_same_number);
  if (level != column.levels.end())
    table.notes.emplace_back("similar_levels", describe_similar_levels(column.name, level[0], level[1]));
}

}  // namespace

bool is_string_list(const Expression& node) {
  return node.kind == Expression::Kind::string ||
         (node.is_call("c") && std::ranges::any_of(node.operands, is_string_list));
}

void discard_labels(TableColumn& value) {
  if (value.type != ColumnType::numeric) return;
  value.codes.clear();
  value.levels.clear();
}

std::vector<std::string> resolve_levels(std::vector<std::string> strings,
                                        std::span<const std::string> levels) {
  const std::unordered_set<std::string_view> known(levels.begin(), levels.end());
  for (std::string& string : strings) {
    const std::string_view trimmed = trim_zero_fraction(string);
    if (!known.contains(string) && known.contains(trimmed)) string.resize(trimmed.size());
  }
  return strings;
}

void collect_label_columns(const Expression& variable, bool is_factor, std::vector<std::string>& names) {
  using Kind = Expression::Kind;
  if (variable.kind == Kind::name && is_factor) names.push_back(variable.text);
  const bool is_identity = variable.kind == Kind::parentheses || variable.is_call("I");
  const bool has_labels = (is_identity && is_factor) || is_factor_call(variable) ||
                          variable.is_call("as.character") ||
                          std::ranges::any_of(variable.operands, is_string_list);
  for (const Expression& operand : variable.operands) collect_label_columns(operand, has_labels, names);
}

void fit_labels(Table& table, std::span<const std::string> used_columns,
                std::span<const std::string> label_columns, Coding& coding, Team& team) {
  for (TableColumn& column : table.columns) {
    std::string cells = std::exchange(column.cells, {});
    if (coding.options.revision < 2 || !std::ranges::binary_search(used_columns, column.name)) continue;
    // In new data, the same column may hold only levels that look like numbers or truth values.
    if (column.type == ColumnType::categorical) coding.labels[column.name] = LabelMode::verbatim;
    if (column.type != ColumnType::numeric || !std::ranges::binary_search(label_columns, column.name))
      continue;
    std::optional<Labels> labels = encode_cells(column, std::move(cells));
    if (any(team, !labels)) continue;
    const std::size_t first_code = gather_texts(team, labels->texts);
    const LabelMode mode = needs_verbatim_labels(labels->texts) ? LabelMode::verbatim : LabelMode::trimmed;
    coding.labels[column.name] = mode;
    set_levels(column, std::move(*labels), first_code, mode);
    note_equal_numbers(table, column);
  }
}

void apply_labels(Table& table, const Coding& coding) {
  for (TableColumn& column : table.columns) {
    std::string cells = std::exchange(column.cells, {});
    const auto entry = coding.labels.find(column.name);
    if (entry == coding.labels.end()) continue;
    if (column.type == ColumnType::categorical && entry->second == LabelMode::trimmed) {
      for (std::string& level : column.levels) level.resize(trim_zero_fraction(level).size());
    } else if (std::optional<Labels> labels = encode_cells(column, std::move(cells))) {
      set_levels(column, std::move(*labels), 0, entry->second);
      if (column.type == ColumnType::logical) column.type = ColumnType::categorical;
    }
  }
}

}  // namespace halfturn
