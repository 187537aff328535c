// The laws of the random numbers.
#include "halfturn/random.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>
#include <vector>

#include "support/checks.hpp"

namespace halfturn::testing {
namespace {

TEST(Random, NormalsHaveTheRightMassOutToTheFarTails) {
  std::vector<double> values(4'000'000);
  Random(1).fill_normal(values);
  for (const double cut : {-4.0, -3.7, -3.0, -1.0, -0.1, 0.0, 0.2, 0.5, 2.0, 3.5, 4.0}) {
    const double expected = std::erfc(cut / std::numbers::sqrt2) / 2;
    const double share = std::ranges::count_if(values, [&](double x) { return x > cut; }) / 4e6;
    EXPECT_LT(std::abs(share - expected) / std::sqrt(expected * (1 - expected) / 4e6), z_limit) << cut;
  }
  Mean square;
  for (const double value : values) square.add(value * value);
  EXPECT_LT(square.z(1), z_limit);
}

TEST(Random, NeighbouringKeysAreUnrelated) {
  std::array<Mean, 4> products;
  for (std::uint64_t k = 0; k < 200'000; k += 2) {
    const auto first = [](std::uint64_t key) { return Random(key).normal(); };
    const double here = first(make_key(1, 0, k));
    products[0].add(here * first(make_key(1, 0, k + 1)));
    products[1].add(here * first(make_key(1, 1, k)));
    products[2].add(here * first(make_key(2, 0, k)));
    products[3].add(here * first(make_key(0, 1, k)));
  }
  for (const Mean& product : products) EXPECT_LT(product.z(0), z_limit);
}

}  // namespace
}  // namespace halfturn::testing
