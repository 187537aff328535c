// The fast ranks and autocovariances against their definitions.
#include "analysis/ranks.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "analysis/lag_products.hpp"
#include "base/iota.hpp"
#include "halfturn/random.hpp"

namespace halfturn::analysis {
namespace {

/// For each value, the first plus the last place that it has in sorted order.
std::vector<double> twice_the_places(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::vector<double> places;
  for (const double value : values) {
    const auto ties = std::ranges::equal_range(sorted, value);
    places.push_back((ties.begin() - sorted.begin()) + (ties.end() - sorted.begin()) - 1);
  }
  return places;
}

void expect_ranks_of(std::vector<double> values) {
  std::vector<double> identity(2 * values.size());
  fill_consecutive(identity, 0);
  std::vector<double> found(values.size());
  Ranks ranks;
  ranks.sort(values, std::ranges::min(values), std::ranges::max(values));
  ranks.normalize(identity, found);
  EXPECT_EQ(found, twice_the_places(values));

  const std::span sorted = ranks.sorted();
  const double median = std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]);
  for (double& value : values) value = std::abs(value - median);
  ranks.fold();
  ranks.normalize(identity, found);
  EXPECT_EQ(found, twice_the_places(values));
}

TEST(Ranks, MatchAPlainSortWhateverTheTailsAndTies) {
  Random random(1);
  using Shape = double (*)(double);
  const std::vector<Shape> shapes = {[](double z) { return z; },
                                     [](double z) { return std::round(3 * z); },
                                     [](double z) { return std::exp(100 * z); },
                                     [](double z) { return 1 + 1e-15 * z; },
                                     [](double z) { return 1e-320 * z; },
                                     [](double z) { return 1.7e308 * std::tanh(z); }};
  for (const std::size_t count : {2, 3, 7, 4000, 20001}) {
    for (const Shape shape : shapes) {
      std::vector<double> values = {shape(1), shape(-1)};
      while (values.size() < count) values.push_back(shape(random.normal()));
      expect_ranks_of(values);
    }
  }
}

TEST(Ranks, NormalScoresInvertTheDistributionFunction) {
  for (const std::size_t count : {1, 4, 4000, 300000}) {
    const std::vector<double> scores = normal_scores(count);
    double worst = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const double probability = (1 + k / 2.0 - 0.375) / (count + 0.25);
      worst = std::max(worst, std::abs(std::erfc(-scores[k] / std::numbers::sqrt2) / 2 / probability - 1));
      ASSERT_EQ(scores[k], -scores[2 * count - 2 - k]);
    }
    EXPECT_LT(worst, 1e-9);
  }
}

TEST(LagProducts, MatchDirectSums) {
  constexpr std::size_t length = 37;
  std::vector<double> values(3 * length);
  Random(2).fill_normal(values);
  const std::vector<double> products = lag_products(values, length, length);
  for (std::size_t lag = 0; lag < length; ++lag) {
    double direct = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      direct += i % length + lag < length ? values[i] * values[i + lag] : 0;
    EXPECT_NEAR(products[lag], direct, 1e-11);
  }
}

}  // namespace
}  // namespace halfturn::analysis
