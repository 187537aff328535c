// Adjusts and checks the text of a model's data.
#include "model/stan/data.hpp"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "halfturn/error.hpp"
#include "table/formats.hpp"

namespace halfturn::stan {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::array<std::string_view, 3> special_numbers = {"NaN", "Infinity", "Inf"};

[[noreturn]] void refuse(std::string_view detail) {
  throw InputError(
      fmt::format(R"(The data must be a JSON object, such as {{"N": 2, "y": [0.5, 1]}}: {}.)", detail));
}

/// The position of the quote that closes the string which opens at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  std::size_t at = start + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

}  // namespace

std::string to_standard_json(std::string_view data) {
  if (data.find_first_not_of(blanks) == std::string_view::npos) return "{}";
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < data.size(); ++at) {
    if (data[at] == '"') {
      at = end_of_string(data, at);
    } else if (data[at] == 'N' || data[at] == 'I') {
      const auto* word =
          std::ranges::find_if(special_numbers, [&](auto each) { return data.substr(at).starts_with(each); });
      if (word == special_numbers.end()) continue;
      const std::size_t start = at > 0 && data[at - 1] == '-' ? at - 1 : at;
      const std::size_t end = at + word->size();
      result +=
          fmt::format(R"({}"{}")", data.substr(copied, start - copied), data.substr(start, end - start));
      copied = end;
      at = end - 1;
    }
  }
  return result.append(data.substr(copied));
}

void validate_json(std::string_view data) {
  if (nlohmann::json::accept(data) && data[data.find_last_not_of(blanks)] == '}') return;
  if (is_r_dump(data))
    refuse("this is an R dump. In R, source() it and save its variables with cmdstanr::write_stan_json()");
  if (detect_compression(data) != Compression::none)
    refuse("this is a compressed file. Decompress it, or save R data with cmdstanr::write_stan_json()");
  try {
    const auto parsed = nlohmann::json::parse(data);
    if (!parsed.is_object()) refuse(fmt::format("this is a JSON {}", parsed.type_name()));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    refuse(message.substr(message.find(' ') + 1));
  }
}

Members members_of(std::string_view object) {
  Members members;
  std::string_view name;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < object.size(); ++at) {
    const char c = object[at];
    if (c == '"') {
      const std::size_t open = std::exchange(at, end_of_string(object, at));
      if (start == 0) name = object.substr(open + 1, at - open - 1);
    } else if (depth == 1 && c == ':') {
      start = object.find_first_not_of(blanks, at + 1);
    } else if (depth == 1 && start > 0 && (c == ',' || c == '}')) {
      members[name] = object.substr(start, object.find_last_not_of(blanks, at - 1) + 1 - start);
      start = 0;
    }
    depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  }
  return members;
}

std::string with_member(std::string_view object, std::string_view member) {
  const std::size_t close = object.find_last_not_of(blanks);
  if (close == std::string_view::npos || object[close] != '}') validate_json(object);
  const std::string_view members = object.substr(0, close);
  const bool empty = members.substr(0, members.find_last_not_of(blanks) + 1).ends_with('{');
  return fmt::format("{}{}{}}}", members, empty ? "" : ",", member);
}

}  // namespace halfturn::stan
