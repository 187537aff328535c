// Recycled memory for vectors and coroutine frames, so that a step of a chain never reaches the allocator.
#pragma once

#include <array>
#include <bit>
#include <cstddef>

namespace halfturn::pool {

inline constexpr std::size_t alignment = 64;

struct FreeBlock {
  FreeBlock* next;
};

/// This thread's spare blocks; list k holds blocks of 2^k bytes. They are freed when the thread ends.
inline constinit thread_local std::array<FreeBlock*, 64> free_lists{};

inline std::size_t size_class(std::size_t bytes) { return std::bit_width((bytes - 1) | (alignment - 1)); }

void* allocate(std::size_t size_class);

/// An aligned block of at least `bytes` > 0.
inline void* take(std::size_t bytes) {
  FreeBlock*& head = free_lists[size_class(bytes)];
  if (head == nullptr) return allocate(size_class(bytes));
  FreeBlock* block = head;
  head = block->next;
  return block;
}

/// Returns a block, from any thread.
inline void give(void* memory, std::size_t bytes) {
  FreeBlock*& head = free_lists[size_class(bytes)];
  auto* block = static_cast<FreeBlock*>(memory);
  block->next = head;
  head = block;
}

/// Frees this thread's spare blocks.
void release();

}  // namespace halfturn::pool
