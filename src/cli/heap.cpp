// Tunes glibc's malloc; other C libraries keep their defaults.
#include "cli/heap.hpp"

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/huge_pages.hpp"

namespace halfturn::cli {

void tune_heap() {
#ifdef __GLIBC__
  constexpr int reserve = 30 << 20;
  // A virtual machine may take milliseconds to back one large page, which a small fit would not win back.
  constexpr int small_pages = 2 << 20;
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 * reserve);
  // The heap grows by this much and, being under the threshold for trimming, stays so.
  void* volatile block = std::malloc(reserve);
  if (block != nullptr) prefer_huge_pages(static_cast<char*>(block) + small_pages, reserve - small_pages);
  std::free(block);
#endif
}

}  // namespace halfturn::cli
