// Writes and reads a coding as JSON, and finds new data's levels in it.
#include "design/coding.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "halfturn/error.hpp"

namespace halfturn {
namespace {

using nlohmann::json;

std::string find_invalid_text(const Coding& coding) {
  for (const Levels* factors : {&coding.levels, &coding.groups, &coding.constants.levels}) {
    for (const auto& [label, levels] : *factors) {
      if (!is_utf8(label)) return "The name " + quote(label);
      for (const std::string& level : levels) {
        if (!is_utf8(level)) return "The text " + quote(level) + " in " + quote(label);
      }
    }
  }
  for (const std::string& name : coding.dot) {
    if (!is_utf8(name)) return "The name " + quote(name);
  }
  return "A name in the formula or the header";
}

}  // namespace

std::string Coding::to_json() const {
  json record{{"formula", formula},
              {"dot", dot},
              {"weights", options.weights},
              {"levels", levels},
              {"constants", constants.numbers}};
  if (!table.empty()) record["table"] = json::parse(table);
  if (!groups.empty()) record["groups"] = groups;
  if (!constants.levels.empty()) record["inner_levels"] = constants.levels;
  for (const auto& [name, mode] : labels)
    record["labels"][name] = mode == LabelMode::trimmed ? "trimmed" : "verbatim";
  if (options.revision > 1) record["revision"] = options.revision;
  if (options.categories) record["categories"] = true;
  if (options.cutpoints) record["cutpoints"] = true;
  try {
    return record.dump();
  } catch (const json::type_error&) {
    throw InputError(find_invalid_text(*this) +
                     " is not UTF-8. Name the table's encoding, as in --encoding WINDOWS-1252.");
  }
}

Coding Coding::from_json(std::string_view text) {
  try {
    const json record = json::parse(text);
    Coding coding{.options = {.categories = record.value("categories", false),
                              .cutpoints = record.value("cutpoints", false),
                              .revision = record.value("revision", std::size_t{1})},
                  .groups = record.value("groups", Levels())};
    record.at("formula").get_to(coding.formula);
    record.at("dot").get_to(coding.dot);
    record.at("weights").get_to(coding.options.weights);
    record.at("levels").get_to(coding.levels);
    record.at("constants").get_to(coding.constants.numbers);
    coding.constants.levels = record.value("inner_levels", Levels());
    for (const auto& [name, mode] : record.value("labels", std::map<std::string, std::string>()))
      coding.labels[name] = mode == "trimmed" ? LabelMode::trimmed : LabelMode::verbatim;
    return coding;
  } catch (const json::exception& error) {
    throw InputError(std::string("The fit's record of its formula is damaged: ") + error.what());
  }
}

std::vector<std::int32_t> match_levels(std::span<const std::string> levels,
                                       std::span<const std::string> fitted, bool are_numbers) {
  std::unordered_map<std::string_view, std::int32_t> by_text;
  std::unordered_map<std::string, std::int32_t> by_number;
  for (std::size_t index = 0; index < fitted.size(); ++index) {
    by_text[fitted[index]] = index;
    const std::optional<double> number = are_numbers ? to_number<double>(fitted[index]) : std::nullopt;
    if (!number || std::abs(*number) >= 1e15) continue;
    const auto [entry, added] = by_number.try_emplace(label_of(*number), index);
    if (!added) entry->second = -1;
  }
  std::vector<std::int32_t> matched;
  matched.reserve(levels.size());
  for (const std::string& level : levels) {
    const std::optional<double> number = are_numbers ? to_number<double>(level) : std::nullopt;
    const auto same_number = number ? by_number.find(label_of(*number)) : by_number.end();
    const auto same_text = by_text.find(level);
    if (same_text != by_text.end()) {
      matched.push_back(same_text->second);
    } else {
      matched.push_back(same_number == by_number.end() ? -1 : same_number->second);
    }
  }
  return matched;
}

}  // namespace halfturn
