// Quotes, counts, lists and compares users' text.
#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/iota.hpp"

namespace halfturn {
namespace {

constexpr std::size_t longest_shown = 80;
constexpr std::size_t names_shown = 5;

std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  fill_consecutive(row, 0);
  for (const char character : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t best =
          std::min({row[at] + 1, row[at - 1] + 1, diagonal + (character == right[at - 1] ? 0 : 1)});
      diagonal = std::exchange(row[at], best);
    }
  }
  return row.back();
}

}  // namespace

std::string quote(std::string_view text) {
  std::size_t size = std::min(text.size(), longest_shown);
  while (size > 0 && size < text.size() && is_continuation(text[size])) --size;
  // fmt reads up to three bytes past an invalid one, so it gets a copy with room to spare.
  const std::string padded = std::string(text.substr(0, size)) + "    ";
  std::string shown = fmt::format("{:?}", std::string_view(padded));
  shown = shown.substr(1, shown.find_last_not_of(' ', shown.size() - 2));
  for (std::size_t at = 0; (at = shown.find('\\', at)) != std::string::npos; at += 1) {
    if (shown[at + 1] == '"' || shown[at + 1] == '\\') shown.erase(at, 1);
  }
  return fmt::format("'{}{}'", shown, size < text.size() ? "..." : "");
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(std::size_t count, std::size_t most, const std::function<std::string(std::size_t)>& item) {
  std::string text;
  for (std::size_t k = 0; k < std::min(count, most); ++k)
    text += (k == 0 ? "" : k + 1 == count ? " and " : ", ") + item(k);
  return count <= most ? text : fmt::format("{} and {} more", text, count - most);
}

std::string nearest_names(std::string_view name, std::span<const std::string_view> names) {
  const std::string sought = lower_case(name.substr(0, longest_shown));
  std::vector<std::pair<std::size_t, std::size_t>> ranked;
  ranked.reserve(names.size());
  for (const std::string_view known : names) {
    ranked.emplace_back(edit_distance(sought, lower_case(known.substr(0, longest_shown))), ranked.size());
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), names_shown));
  std::string list;
  for (const auto& [distance, index] : ranked) list += (list.empty() ? "" : ", ") + quote(names[index]);
  return list;
}

std::size_t characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& character : lower) {
    if (character >= 'A' && character <= 'Z') character += 'a' - 'A';
  }
  return lower;
}

}  // namespace halfturn
