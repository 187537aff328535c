// Finds the delimiters and line ends of a text.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "table/records.hpp"

namespace halfturn {

/// A bit for each of 64 bytes, set if it is the delimiter or a line end. Any processor can do it this way.
inline std::uint64_t mark_separators_portably(const char* text, char delimiter) {
  std::array<char, 64> flags;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    flags[at] = static_cast<char>((text[at] == delimiter) | (text[at] == '\n') | (text[at] == '\r'));
  }
  std::uint64_t marks = 0;
  // The product gathers the lowest bits of eight bytes in its top byte.
  for (std::size_t at = 0; at < flags.size(); at += 8) {
    marks |= (load_word(flags.data() + at) * 0x0102040810204080 >> 56) << at;
  }
  return marks;
}

inline std::uint64_t mark_separators(const char* text, char delimiter) {
#ifdef __SSE2__
  std::uint64_t marks = 0;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < 64; at += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text + at));
    const auto equal = [&](char byte) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)); };
    const std::uint64_t found = _mm_movemask_epi8(equal(delimiter) | equal('\n') | equal('\r'));
    marks |= found << at;
  }
  return marks;
#else
  return mark_separators_portably(text, delimiter);
#endif
}

/// Lists the separators of a stretch of text, so that the length of a cell costs no unpredictable branch.
class Separators {
 public:
  static constexpr std::size_t stretch = 1024;

  /// The positions in the stretch that starts at `from`. The text is padded after `limit`.
  std::span<const std::uint32_t> find(const char* text, std::size_t from, std::size_t limit, char delimiter) {
    std::uint32_t* list = positions_.data();
    for (std::size_t block = from; block < limit && block < from + stretch; block += 64) {
      std::uint64_t marks = mark_separators(text + block, delimiter);
      std::uint32_t* const after = list + std::popcount(marks);
      // Writing too many, to be overwritten, is cheaper than deciding when to stop.
      do {
#pragma GCC unroll 5
        for (int repeat = 0; repeat < 5; ++repeat) {
          *list++ = block + std::countr_zero(marks);
          marks &= marks - 1;
        }
      } while (marks != 0);
      list = after;
    }
    return {positions_.data(), list};
  }

 private:
  std::array<std::uint32_t, stretch + 5> positions_;
};

}  // namespace halfturn
