// Finds the digits of many numbers side by side, in floating point; unusual sizes go to write_number().
#include "io/number_rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "base/simd.hpp"

namespace halfturn::io {
namespace {

constexpr std::size_t batch = 128;

#ifdef __FMA__

using Strip = simd::Strip<double>;
using Words = simd::Vector<std::uint64_t>;

constexpr int most_whole = 7;    ///< Digits before the point, which with it fit one word.
constexpr int least_whole = -3;  ///< As in 0.0001.
constexpr std::uint64_t eight_zeros = 0x3030303030303030;

/// The 17 digits of each number of a batch, as integers of which each double holds the bits.
struct Digits {
  std::array<double, batch> first;   ///< From 1 to 9, or 0 if the number is not done here.
  std::array<double, batch> middle;  ///< Eight digits, one to a byte.
  std::array<double, batch> last;
  std::array<double, batch> whole;  ///< The digits before the point, less least_whole.
};

/// The whole number nearest to x * factor.
HALFTURN_INLINE Strip nearest(const Strip& x, double factor) {
  return multiply_add(x, factor, 0x1.8p52) - 0x1.8p52;
}

/// Leaves in `x`, a whole number, its remainder by `unit`, and returns the quotient.
HALFTURN_INLINE Strip divide(Strip& x, double unit) {
  const Strip quotient = nearest(x - (unit - 1) / 2, 1 / unit);
  x = multiply_add(quotient, -unit, x);
  return quotient;
}

HALFTURN_INLINE Words to_integer(Strip::V x) { return Strip::bits(x + 0x1p52) & 0xffffffff; }

HALFTURN_INLINE Strip integer_bits(const Strip& x) {
  return Strip::map([](Strip::V u) { return Strip::from_bits(to_integer(u)); }, x);
}

/// Splits a number below 10^8 in halves three times.
HALFTURN_INLINE Strip eight_digits(Strip x) {
  const auto spread = [](Strip::V high, Strip::V low) {
    using Shorts = simd::Vector<std::uint16_t>;
    const auto fours = std::bit_cast<Shorts>(to_integer(high) | to_integer(low) << 32);
    const Shorts hundreds = fours / 100;
    const auto twos = std::bit_cast<Shorts>(std::bit_cast<Words>(hundreds) |
                                            std::bit_cast<Words>(fours - 100 * hundreds) << 16);
    const Shorts tens = twos / 10;
    return std::bit_cast<Strip::V>(tens | (twos - 10 * tens) << 8);
  };
  const Strip high = divide(x, 1e4);
  return Strip::map(spread, high, x);
}

/// The power of ten that gives `size` 17 digits before the point. It is at most 10^21, and so exact.
HALFTURN_INLINE Strip find_scale(const Strip& size, Strip& whole) {
  Strip scale = 1e10;
  whole = most_whole - least_whole;
  const auto raise = [&](double factor, double digits) __attribute__((always_inline)) {
    const Strip room = multiply_add(size, -scale, 1e17 / factor);
    scale = if_positive(room, scale * factor, scale);
    whole = if_positive(room, whole - digits, whole);
  };
  raise(1e4, 4);
  raise(1e4, 4);
  raise(1e2, 2);
  raise(1e1, 1);
  return scale;
}

/// Text reads back to a double if it is nearer than half the gap to the double's neighbours. At 17 digits
/// that reach is over 0.55 in the last place, so rounding is enough; rounding to 15 or 16 may be too.
HALFTURN_INLINE Strip shortest(const Strip& exact, const Strip& size, const Strip& scale) {
  const auto binade_below = [](Strip::V u) {
    return Strip::from_bits((Strip::bits(u) - 1) & 0x7ff0000000000000);
  };
  // The margin covers the rounding of `exact`, which is under 10^-8.
  const Strip reach = Strip::map(binade_below, size) * scale * (0x1p-53 * (1 - 1e-6));
  const Strip tens = nearest(exact, 0.1) * 10;
  const Strip hundreds = nearest(exact, 0.01) * 100;
  return if_positive(reach + minus_abs(hundreds - exact), hundreds,
                     if_positive(reach + minus_abs(tens - exact), tens, nearest(exact, 1)));
}

void find_digits(const double* values, std::size_t count, Digits& digits) {
  for (std::size_t at = 0; at < count; at += Strip::size) {
    const Strip size = -minus_abs(Strip::load(values + at));
    Strip whole;
    const Strip scale = find_scale(size, whole);
    // size * scale is 10^8 * upper + lower, and the fused products lose nothing on the way there.
    const Strip product = multiply_add(size, scale, 0);
    Strip upper = nearest(product, 1e-8);
    Strip lower =
        shortest(multiply_add(upper, -1e8, product) + multiply_add(size, scale, -product), size, scale);
    upper += divide(lower, 1e8);
    const Strip first = divide(upper, 1e8);
    const Strip in_range = if_positive(whole + 1, if_positive(1e7 - size, 10 - first, 0), 0);
    integer_bits(if_positive(in_range, first, 0)).store(&digits.first[at]);
    eight_digits(upper).store(&digits.middle[at]);
    eight_digits(lower).store(&digits.last[at]);
    integer_bits(whole).store(&digits.whole[at]);
  }
}

/// How the first eight digits and a point, or "0.00", make a number's first eight characters.
struct Opening {
  std::uint64_t before_point = 0;
  std::uint64_t text = 0;
  int shift = 0;  ///< Of the digits after the point, in bytes.
  int whole = 0;
};

constexpr auto openings = [] {
  std::array<Opening, most_whole - least_whole + 1> all;
  for (int whole = least_whole; whole <= most_whole; ++whole) {
    all[whole - least_whole] = {.before_point = (std::uint64_t{1} << 8 * std::max(whole, 0)) - 1,
                                .text = eight_zeros ^ std::uint64_t{'0' ^ '.'} << 8 * std::max(whole, 1),
                                .shift = whole > 0 ? 1 : 2 - whole,
                                .whole = whole};
  }
  return all;
}();

void put_word(char* out, std::uint64_t word) { std::memcpy(out, &word, sizeof word); }

/// Signs, sizes and lengths are unpredictable, so nothing branches on them.
HALFTURN_INLINE char* lay_out(char* out, double value, const Digits& digits, std::size_t at) {
  const auto first = std::bit_cast<std::uint64_t>(digits.first[at]);
  if (first == 0) [[unlikely]]
    return write_number(out, value);
  const auto middle = std::bit_cast<std::uint64_t>(digits.middle[at]);
  const auto last = std::bit_cast<std::uint64_t>(digits.last[at]);
  const Opening& opening = openings[std::bit_cast<std::uint64_t>(digits.whole[at])];
  *out = '-';
  out += std::bit_cast<std::uint64_t>(value) >> 63;
  const std::uint64_t eight = first | middle << 8;
  put_word(out + opening.shift + 1, middle | eight_zeros);
  put_word(out + opening.shift + 9, last | eight_zeros);
  put_word(out, opening.text | (eight & opening.before_point) |
                    (eight & ~opening.before_point) << 8 * opening.shift);
  if (last != 0) [[likely]]
    return out + opening.shift + 17 - std::countl_zero(last) / 8;
  const int length = 9 - std::countl_zero(middle) / 8;
  return out + (length > opening.whole ? opening.shift + length : opening.whole);
}

#else

struct Digits {};
void find_digits(const double* /*values*/, std::size_t /*count*/, Digits& /*digits*/) {}
char* lay_out(char* out, double value, const Digits& /*digits*/, std::size_t /*at*/) {
  return write_number(out, value);
}

#endif

}  // namespace

char* write_number_rows(char* out, std::span<const double> values, std::size_t width, std::size_t column) {
  Digits digits;
  std::array<double, batch> padded;
  for (std::size_t start = 0; start < values.size(); start += batch) {
    const std::size_t count = std::min(batch, values.size() - start);
    const double* source = values.data() + start;
    if (count < batch) {
      std::fill(std::copy_n(source, count, padded.begin()), padded.end(), 1.0);
      source = padded.data();
    }
    find_digits(source, count, digits);
    for (std::size_t at = 0; at < count; ++at) {
      out = lay_out(out, source[at], digits, at);
      column = column + 1 == width ? 0 : column + 1;
      *out++ = column == 0 ? '\n' : ',';
    }
  }
  return out;
}

}  // namespace halfturn::io
