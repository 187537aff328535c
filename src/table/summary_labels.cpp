// Labels are compared in lower case, without a final colon or point.
#include "table/summary_labels.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"

namespace halfturn {
namespace {

constexpr std::size_t max_label_size = 80;

/// These also count as the first or the last word of a cell, as in "Grand total" and "Total for 2024".
constexpr std::string_view total_words[] = {"total",  "totals", "subtotal",    "sub-total", "totale",
                                            "totaal", "totalt", "totaux",      "sum",       "sums",
                                            "summe",  "gesamt", "gesamtsumme", "insgesamt", "gesamtergebnis"};
constexpr std::string_view other_total_labels[] = {"suma",   "soma",  "somme", "summa", "razem",
                                                   "toplam", "Итого", "ИТОГО", "Всего", "合计",
                                                   "总计",   "合計",  "總計",  "합계"};
constexpr std::string_view average_labels[] = {"mean",         "means",     "average", "averages",
                                               "avg",          "moyenne",   "media",   "mittelwert",
                                               "durchschnitt", "grand mean"};
constexpr std::string_view weak_labels[] = {
    "all", "overall", "median", "min", "minimum", "max",      "maximum", "sd",
    "std", "stdev",   "count",  "n",   "summary", "variance", "std dev", "standard deviation"};

template <std::size_t size>
bool contains(const std::string_view (&words)[size], std::string_view word) {
  return std::ranges::find(words, word) != std::end(words);
}

/// A hash of the first three bytes of a text, with ASCII letters in lower case.
constexpr std::size_t hash_prefix(const char* text) {
  const auto get_byte = [&](int index) { return static_cast<unsigned char>(text[index]) | 0x20U; };
  return (get_byte(0) * 961 + get_byte(1) * 31 + get_byte(2)) % 4096;
}

/// A filter that rejects almost every other cell with two table look-ups.
bool may_be_total(std::string_view cell) {
  static constexpr auto prefixes = [] {
    std::array<bool, 4096> table{};
    for (const std::string_view word : total_words) table[hash_prefix(word.data())] = true;
    for (const std::string_view word : other_total_labels) table[hash_prefix(word.data())] = true;
    table[hash_prefix("grand")] = true;
    return table;
  }();
  if (cell.size() < 3) return false;
  return prefixes[hash_prefix(cell.data())] ||
         hash_prefix(cell.data() + cell.size() - 3) == hash_prefix("tal");
}

}  // namespace

SummaryLabel classify_label(std::string_view cell) {
  cell = trim(cell);
  if (cell.empty() || cell.size() > max_label_size) return SummaryLabel::none;
  if (is_digit(cell.back()) && cell.find(' ') == std::string_view::npos) return SummaryLabel::none;
  if (cell.ends_with(':') || cell.ends_with('.')) cell.remove_suffix(1);
  const std::string label = lower_case(cell);
  const std::string_view text = label;
  if (contains(total_words, text.substr(0, text.find(' '))) ||
      contains(total_words, text.substr(text.rfind(' ') + 1)) || contains(other_total_labels, text))
    return SummaryLabel::total;
  if (contains(average_labels, text)) return SummaryLabel::average;
  return contains(weak_labels, text) ? SummaryLabel::weak : SummaryLabel::none;
}

bool has_total_label(const Records& records, const TableLayout& layout) {
  for (const std::size_t field : layout.label_fields) {
    for (std::size_t record = 0; record < records.size(); ++record) {
      std::string_view cell = records.cell(record, field);
      if (cell.size() < 3) continue;
      if (cell.front() == ' ' || cell.back() == ' ') cell = trim(cell);
      if (may_be_total(cell) && classify_label(cell) == SummaryLabel::total) return true;
    }
  }
  return false;
}

bool ends_with_summary_label(const Records& records) {
  const std::span<const Records::Cell> cells = records[records.size() - 1];
  return std::ranges::any_of(
      cells.first(std::min(cells.size(), max_checked_fields)),
      [&](Records::Cell cell) { return classify_label(records.view(cell)) != SummaryLabel::none; });
}

}  // namespace halfturn
