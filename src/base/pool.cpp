// Where the pool's blocks come from and go to.
#include "base/pool.hpp"

#include <new>
#include <utility>

namespace halfturn::pool {

void* allocate(std::size_t size_class) {
  struct ReleaseAtExit {
    ~ReleaseAtExit() { release(); }
  };
  static thread_local const ReleaseAtExit guard;
  return ::operator new(std::size_t{1} << size_class, std::align_val_t{alignment});
}

void release() {
  for (FreeBlock*& head : free_lists) {
    while (head != nullptr) ::operator delete(std::exchange(head, head->next), std::align_val_t{alignment});
  }
}

}  // namespace halfturn::pool
