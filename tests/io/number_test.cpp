// Every double is written so that it reads back to the same bits.
#include "io/number.hpp"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "halfturn/random.hpp"
#include "io/number_rows.hpp"

namespace halfturn::io {
namespace {

std::string text_of(double value) {
  std::array<char, number_room + 8> buffer{};
  char* end = write_number(buffer.data(), value);
  EXPECT_EQ(buffer[number_room], 0);
  EXPECT_LT(end, &buffer[number_room]);
  std::string text(buffer.data(), end);
  end = write_number_rows(buffer.data(), {&value, 1}, 1, 0);
  EXPECT_EQ(buffer[number_room], 0);
  EXPECT_EQ(std::string(buffer.data(), end), text + '\n');
  return text;
}

void expect_round_trip(double value) {
  const std::string text = text_of(value);
  char* end = nullptr;
  const double read = std::strtod(text.c_str(), &end);
  ASSERT_TRUE(*end == 0 && std::bit_cast<std::uint64_t>(read) == std::bit_cast<std::uint64_t>(value)) << text;
}

TEST(Number, IsShortAndPlain) {
  const std::vector<std::pair<double, std::string>> cases = {
      {0, "0"},
      {-0.0, "-0"},
      {1200, "1200"},
      {0.1, "0.1"},
      {-12.5, "-12.5"},
      {0.00025, "0.00025"},
      {2.5e-5, "2.5e-5"},
      {1e22, "1e22"},
      {std::nan(""), "nan"},
      {-std::numeric_limits<double>::infinity(), "-inf"}};
  for (const auto& [value, text] : cases) EXPECT_EQ(text_of(value), text);
}

TEST(Number, RoundTripsAnyBits) {
  Random random(1);
  for (int k = 0; k < 300000; ++k) {
    const auto value = std::bit_cast<double>(random.bits());
    if (std::isfinite(value)) expect_round_trip(value);
    expect_round_trip(random.normal() * std::pow(10, k % 28 - 8));
    expect_round_trip(std::round(random.normal() * std::pow(10, k % 17)) / std::pow(10, k % 19));
  }
}

TEST(Number, RoundTripsAroundEveryPower) {
  for (int exponent = -1074; exponent < 1024; ++exponent) {
    for (const double power : {std::ldexp(1, exponent), std::pow(10, exponent % 309)}) {
      for (const double value : {power, -std::nextafter(power, 0), std::nextafter(power, 2 * power)}) {
        expect_round_trip(value);
      }
    }
  }
}

TEST(NumberRows, BreakLinesAtTheirWidthAcrossBatches) {
  Random random(2);
  std::vector<double> values(1000);
  std::string expected;
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = k % 9 == 0 ? 0 : random.normal() * std::pow(10, static_cast<int>(k % 16) - 7);
    expected += text_of(values[k]) + ((k + 3) % 7 == 0 ? '\n' : ',');
  }
  std::vector<char> buffer(values.size() * number_room);
  EXPECT_EQ(std::string(buffer.data(), write_number_rows(buffer.data(), values, 7, 2)), expected);
}

}  // namespace
}  // namespace halfturn::io
