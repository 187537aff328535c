// Fuzzes the table reader, and the design of `y ~ .` on what it read. An input's first byte picks the
// options.
#include "halfturn/table.hpp"

#include <string>

#include "design/build.hpp"
#include "support.hpp"

namespace halfturn::fuzz {
namespace {

TableOptions options_of(char choice) {
  switch (choice) {
    case 'n':
      return {.na = {"?", "-99", "none"}};
    case 'c':
      return {.columns = {"y", "x"}};
    case '|':
      return {.delimiter = '|'};
    case 'e':
      return {.encoding = "UTF-16"};
    case ',':
    case '.':
      return {.decimal = choice};
    default:
      return {};
  }
}

/// The text with its body repeated over several chunks, which inputs are too short to fill.
std::string lengthened(std::string_view text) {
  const std::string_view body = text.substr(text.find('\n') + 1);
  std::string longer(text);
  while (!body.empty() && longer.size() < 70'000) longer += body;
  return longer;
}

void expect_sound(const Table& table) {
  for (const TableColumn& column : table.columns) {
    expect(column.size() == table.rows(), "columns have one length");
    const auto known = [&](int code) { return code >= -1 && code < std::ssize(column.levels); };
    expect(std::ranges::all_of(column.codes, known), "each code is a level or missing");
  }
}

}  // namespace

void try_input(std::string_view input) {
  if (input.empty()) return;
  const std::string_view text = input.substr(1);
  if (input[0] == 'L') return expect_sound(parse_table(lengthened(text)));
  Table table = parse_table(text, options_of(input[0]));
  expect_sound(table);
  expect_sound(build_design("y ~ .", std::move(table)));
}

}  // namespace halfturn::fuzz
