// Nesting, failure and cancellation in the thread pool.
#include <gtest/gtest.h>

#include <atomic>
#include <string>
#include <vector>

#include "halfturn/error.hpp"
#include "halfturn/executor.hpp"

namespace halfturn {
namespace {

TEST(ThreadPool, RunsEveryNestedTaskOnce) {
  const auto pool = make_thread_pool(6);
  std::vector<std::atomic<int>> calls(3 * 50);
  for (int round = 0; round < 20; ++round) {
    pool->for_each(3, [&](std::size_t outer) {
      pool->for_each(50, [&](std::size_t inner) { ++calls[outer * 50 + inner]; });
    });
  }
  for (const auto& count : calls) EXPECT_EQ(count, 20);
}

TEST(ThreadPool, RethrowsTheFirstFailure) {
  const auto pool = make_thread_pool(4);
  try {
    pool->for_each(100, [](std::size_t index) {
      if (index >= 7) throw InputError(std::to_string(index));
    });
    FAIL();
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(), "7");
  }
}

TEST(ThreadPool, InterruptsEveryThread) {
  const auto pool = make_thread_pool(3, [] { return false; });
  const auto endless = [&](std::size_t) {
    while (true) pool->check_interrupt();
  };
  EXPECT_THROW(pool->for_each(3, endless), Interrupted);
}

}  // namespace
}  // namespace halfturn
