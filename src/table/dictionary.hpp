// Numbers the distinct texts of a column.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "table/records.hpp"

namespace halfturn {

/// A hash table with open addressing, in which a text of under eight bytes is found by comparing one word.
class Dictionary {
 public:
  /// Counts from 0 in order of first appearance. The cell must be one of Records, whose text is padded.
  std::int32_t code(std::string_view cell) {
    if (4 * texts_.size() >= slots_.size()) grow();
    const std::uint64_t key = key_of(cell);
    for (std::size_t at = home(key);; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      if (slot.code < 0) {
        slot = {key, static_cast<std::int32_t>(texts_.size())};
        texts_.emplace_back(cell);
      }
      if (slot.key == key && (cell.size() < 8 || texts_[slot.code] == cell)) return slot.code;
    }
  }

  std::vector<std::string> take_texts() && { return std::move(texts_); }

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::int32_t code = -1;
  };
  static constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;

  /// A short text and its length; or a hash with the top bit set.
  static std::uint64_t key_of(std::string_view cell) {
    const std::size_t size = cell.size();
    if (size < 8) return (load_word(cell.data()) & ((std::uint64_t{1} << 8 * size) - 1)) | size << 56;
    std::uint64_t hash = size;
    for (std::size_t at = 0; at + 8 < size; at += 8) {
      hash = std::rotl((hash ^ load_word(cell.data() + at)) * golden_ratio, 29);
    }
    return ((hash ^ load_word(cell.data() + size - 8)) * golden_ratio >> 1) | std::uint64_t{1} << 63;
  }

  std::size_t home(std::uint64_t key) const {
    return (key ^ key >> 29) * golden_ratio >> (64 - std::countr_zero(slots_.size()));
  }

  void grow() {
    std::vector<Slot> old(slots_.empty() ? 32 : 2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.code < 0) continue;
      std::size_t at = home(slot.key);
      while (slots_[at].code >= 0) at = (at + 1) & (slots_.size() - 1);
      slots_[at] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::vector<std::string> texts_;
};

}  // namespace halfturn
