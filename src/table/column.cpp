// The ways to make a column.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "halfturn/table.hpp"
#include "table/categories.hpp"

namespace halfturn {

TableColumn TableColumn::numeric(std::string name, std::vector<double> values) {
  return {.name = std::move(name), .values = std::move(values)};
}

TableColumn TableColumn::categorical(std::string name, std::vector<std::int32_t> codes,
                                     std::vector<std::string> levels) {
  return {.name = std::move(name),
          .type = ColumnType::categorical,
          .codes = std::move(codes),
          .levels = std::move(levels),
          .is_ordered = true};
}

TableColumn TableColumn::text(std::string name, const std::vector<std::string>& cells) {
  std::unordered_map<std::string_view, std::int32_t> known;
  std::vector<std::string> texts;
  std::vector<std::int32_t> codes;
  codes.reserve(cells.size());
  for (const std::string& cell : cells) {
    const auto [entry, added] = known.try_emplace(cell, texts.size());
    if (added) texts.push_back(cell);
    codes.push_back(entry->second);
  }
  return text(std::move(name), std::move(codes), std::move(texts));
}

TableColumn TableColumn::text(std::string name, std::vector<std::int32_t> codes,
                              std::vector<std::string> texts) {
  std::ranges::replace(codes, -1, static_cast<std::int32_t>(texts.size()));
  texts.emplace_back();
  return categorize(std::move(name), std::move(codes), std::move(texts), {.missing = {""}});
}

TableColumn TableColumn::logical(std::string name, std::vector<std::int32_t> codes) {
  TableColumn column = categorical(std::move(name), std::move(codes), {"FALSE", "TRUE"});
  column.type = ColumnType::logical;
  return column;
}

}  // namespace halfturn
