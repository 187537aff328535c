// Lays out the digits that {fmt}'s Dragonbox finds, in half the time that fmt::format_to takes.
#include "io/number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace halfturn::io {
namespace {

constexpr int most_digits = 17;

constexpr auto powers_of_ten = [] {
  std::array<std::uint64_t, most_digits + 1> powers{1};
  for (std::size_t k = 1; k < powers.size(); ++k) powers[k] = 10 * powers[k - 1];
  return powers;
}();

int count_digits(std::uint64_t number) {
  const int at_least = static_cast<int>(std::bit_width(number)) * 1233 >> 12;  // 1233 / 4096 is log10(2).
  return at_least + (number >= powers_of_ten[at_least] ? 1 : 0);
}

/// Splits a number below 10^8 in halves three times, with all the parts side by side in one word.
void write_eight_digits(char* out, std::uint64_t number) {
  const std::uint64_t fours = number / 10000 | (number % 10000) << 32;
  const std::uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
  std::uint64_t text = (tens | (twos - 10 * tens) << 8) + 0x3030303030303030;
  if constexpr (std::endian::native == std::endian::big) text = __builtin_bswap64(text);
  std::memcpy(out, &text, sizeof text);
}

/// Writes the `digits` digits of `number`, and zeros after them to make 17.
void write_digits(char* out, std::uint64_t number, int digits) {
  constexpr std::uint64_t eight = powers_of_ten[8];
  const std::uint64_t padded = number * powers_of_ten[most_digits - digits];
  const std::uint64_t upper = padded / eight;
  out[0] = static_cast<char>('0' + upper / eight);
  write_eight_digits(out + 1, upper % eight);
  write_eight_digits(out + 9, padded % eight);
}

/// Writes the digits with a point after the first `whole` of them.
char* write_with_point(char* out, std::uint64_t number, int digits, int whole) {
  write_digits(out + 1, number, digits);
  char carried = '.';
  for (int k = whole; k >= 0; --k) std::swap(carried, out[k]);
  return out + digits + 1;
}

}  // namespace

char* write_number(char* out, double value) {
  if (!std::isfinite(value))
    return std::ranges::copy(std::string_view(std::isnan(value) ? "nan"
                                              : value < 0       ? "-inf"
                                                                : "inf"),
                             out)
        .out;
  *out = '-';
  out += std::signbit(value) ? 1 : 0;
  const double size = std::abs(value);
  if (size < 1e15 && size == std::trunc(size)) {
    return std::to_chars(out, out + most_digits, static_cast<std::uint64_t>(size)).ptr;
  }

  const auto [number, exponent] = fmt::detail::dragonbox::to_decimal(size);
  const int digits = count_digits(number);
  const int whole = digits + exponent;
  if (whole <= 0 && whole > -4) {
    std::ranges::copy(std::string_view("0.000000"), out);
    write_digits(out + 2 - whole, number, digits);
    return out + 2 - whole + digits;
  }
  if (whole > 0 && whole < digits) return write_with_point(out, number, digits, whole);
  out = write_with_point(out, number, digits, 1) - (digits == 1 ? 1 : 0);
  *out++ = 'e';
  return std::to_chars(out, out + 4, whole - 1).ptr;
}

}  // namespace halfturn::io
