// Converts plain decimals such as -12.5 with vector instructions, to the same bits as std::from_chars.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#if defined(__AVX2__) && defined(__FMA__)
#include <immintrin.h>
#endif

#include "table/records.hpp"

namespace halfturn {

#if defined(__AVX2__) && defined(__FMA__)

/// Those that a double holds exactly.
inline constexpr std::array<double, 23> powers_of_ten = [] {
  std::array<double, 23> powers{1};
  for (std::size_t power = 1; power < powers.size(); ++power) powers[power] = 10 * powers[power - 1];
  return powers;
}();

/// Rounds digits / power correctly when the digits, below 2^63, may be too many for a double. The remainder
/// of the first quotient is exact, so the correction is good to 2^-50; if both ends of a wider interval
/// around it round to the same sum, so does the truth. Returns false in the rare case that they do not.
inline bool divide_exactly(std::int64_t digits, double power, double& quotient) {
  const auto high = static_cast<double>(digits);
  const auto low = static_cast<double>(digits - static_cast<std::int64_t>(high));
  const double first = high / power;
  const double correction = (std::fma(-first, power, high) + low) * (1 / power);
  quotient = std::fma(correction, 1 - 0x1p-40, first);
  return quotient == std::fma(correction, 1 + 0x1p-40, first);
}

inline __m256i load_bytes(const char* bytes) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
}

/// All bits in the last `count` of 32 bytes.
inline __m256i last_bytes(std::size_t count) {
  alignas(64) static constexpr std::array<std::int64_t, 8> halves{0, 0, 0, 0, -1, -1, -1, -1};
  return load_bytes(reinterpret_cast<const char*>(halves.data()) + count);
}

/// Returns false unless the cell is an optional minus and up to 23 digits and decimal mark. It works on the
/// 32 bytes that end with the cell, so that each digit's place value is fixed.
[[gnu::always_inline]] inline bool parse_plain_number(const char* text, Records::Cell cell, char decimal,
                                                      double& value) {
  if (cell.size == 1) {
    const int digit = static_cast<unsigned char>(text[cell.begin] - '0');
    value = digit;
    return digit <= 9;
  }
  // Signs are unpredictable, so nothing may branch on this.
  const auto negative = static_cast<std::uint64_t>(text[cell.begin] == '-');
  const std::size_t size = cell.size - negative;
  if (size - 1 >= powers_of_ten.size() || cell.begin <= 32) return false;
  const char* const window = text + cell.begin + cell.size - 32;
  const __m256i bytes = load_bytes(window);
  const std::size_t after_mark = std::countl_zero<std::uint32_t>(
      _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(decimal))));
  const std::size_t marks = after_mark < size ? 1 : 0;
  // The digits before the mark move up to close its gap.
  const __m256i closed = _mm256_blendv_epi8(load_bytes(window - 1), bytes, last_bytes(after_mark));
  const __m256i ones = (closed ^ _mm256_set1_epi8('0')) & last_bytes(size - marks);
  const __m256i excess = _mm256_subs_epu8(ones, _mm256_set1_epi8(9));
  const __m256i twos = _mm256_maddubs_epi16(ones, _mm256_set1_epi16(1 << 8 | 10));
  const __m256i fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100));
  const __m256i eights =
      _mm256_madd_epi16(_mm256_packus_epi32(fours, fours), _mm256_set1_epi32(1 << 16 | 10'000));
  const std::uint64_t last = eights[2];
  const std::int64_t digits = (last & 0xFFFFFFFF) * 100'000'000 + (last >> 32);
  if (size == marks || _mm256_testz_si256(excess, excess) == 0) return false;
  const auto power =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(powers_of_ten[marks * after_mark]) | negative << 63);
  if (size <= 15) {
    value = digits / power;  // Both are exact, so their quotient is rounded correctly.
    return true;
  }
  const std::int64_t leading = eights[0] >> 32;
  return leading < 900 && divide_exactly(leading * 10'000'000'000'000'000 + digits, power, value);
}

#else

inline bool parse_plain_number(const char*, Records::Cell, char, double&) { return false; }

#endif

}  // namespace halfturn
