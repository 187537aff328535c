// Asks for large pages, since faults on small ones can cost as much as filling them.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace halfturn {

/// Applies to the whole large pages within the range. It is a hint, which a system may ignore.
inline void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(start) % huge_page;
  if (bytes < lead + huge_page) return;
  madvise(static_cast<char*>(start) + lead, (bytes - lead) / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace halfturn
