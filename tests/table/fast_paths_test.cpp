// The reader's vector code gives the same bits as the plain code that it stands in for.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <random>

#include "table/number.hpp"
#include "table/separators.hpp"

namespace halfturn {
namespace {

using Convert = std::function<std::optional<double>(const std::string&, char)>;

std::optional<double> convert(const std::string& cell, char decimal) {
  Records records;
  records.text = std::string(40, '9') + ";" + cell + ";9\n";
  records.split(0, ';');
  double value = 0;
  char has_word = 0;
  convert_numbers(records, std::array<std::size_t, 1>{1}, {.decimal = decimal}, {&value, 1}, {&has_word, 1});
  return has_word != 0 ? std::nullopt : std::optional(value);
}

/// Random digits, near misses, and numbers at or next to the midpoint of two doubles.
std::string random_cell(std::mt19937_64& random) {
  std::string cell;
  if (random() % 3 == 0) {
    const int bits = random() % 4;
    const std::uint64_t midpoint =
        (random() >> 10 | std::uint64_t{1} << 53 | 1) * std::array{1, 5, 25, 125}[bits];
    cell = std::to_string(midpoint + random() % 3 - 1);
    cell.insert(cell.size() - bits, ".");
  } else {
    for (std::size_t size = random() % 26; size > 0; --size) cell += static_cast<char>('0' + random() % 10);
    std::fill_n(cell.begin(), std::min<std::size_t>(cell.size(), random() % 8), '0');
    if (random() % 4 != 0) cell.insert(random() % (cell.size() + 1), ".");
    if (random() % 8 == 0) cell.insert(random() % (cell.size() + 1), 1, "-+.,e/: \xB1"[random() % 9]);
  }
  return random() % 2 == 0 ? "-" + cell : cell;
}

int count_disagreements(const Convert& candidate, int trials) {
  std::mt19937_64 random(1);
  const auto bits = [](std::optional<double> value) {
    return value ? std::bit_cast<std::uint64_t>(*value) : 1;
  };
  int disagreements = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Spelling spelling{.decimal = trial % 4 == 0 ? ',' : '.'};
    std::string cell = random_cell(random);
    std::ranges::replace(cell, '.', spelling.decimal);
    disagreements += bits(candidate(cell, spelling.decimal)) != bits(spelling.number(cell)) ? 1 : 0;
  }
  return disagreements;
}

TEST(Numbers, MatchTheStandardLibrary) { EXPECT_EQ(count_disagreements(convert, 400'000), 0); }

TEST(Numbers, RoundingTwiceWouldBeCaught) {
  const auto faulty = [](std::string cell, char decimal) {
    const std::optional<double> right = convert(cell, decimal);
    const std::size_t mark = cell.find(decimal);
    if (!right || mark == std::string::npos || cell.size() < 17 ||
        cell.find_first_of("e ") != std::string::npos)
      return right;
    cell.erase(mark, 1);
    return std::optional(*parse_number(cell) / std::pow(10, cell.size() - mark));
  };
  EXPECT_GT(count_disagreements(faulty, 4000), 100);
}

TEST(Separators, AreMarkedAlikeOnAnyProcessor) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text(64, ' ');
    std::uint64_t expected = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::size_t kind = random() % 8;
      text[at] = ";\n\r,a\xFF\x8A"[kind];
      if (kind < 3) expected |= std::uint64_t{1} << at;
    }
    ASSERT_EQ(mark_separators(text.data(), ';'), expected);
    ASSERT_EQ(mark_separators_portably(text.data(), ';'), expected);
  }
}

}  // namespace
}  // namespace halfturn
