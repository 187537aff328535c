// Whole runs on densities with known answers.
#include "halfturn/sample.hpp"

#include <gtest/gtest.h>

#include "support/checks.hpp"
#include "support/targets.hpp"

namespace halfturn::testing {
namespace {

class EveryExactMethod : public ::testing::TestWithParam<Method> {};

TEST_P(EveryExactMethod, RecoversASkewedTarget) {
  const ProductTarget target(log_gamma_marginal(), 5);
  const Fit fit = sample(target.model(), {.method = GetParam(), .draws = 10000, .seed = 1});
  std::vector<Vector> points;
  for (std::size_t chain = 0; chain < fit.draws.chains(); ++chain) {
    // Ten draws apart, they are as good as independent.
    for (std::size_t draw = 0; draw < fit.draws.length(); draw += 10) {
      points.emplace_back(view(fit.draws.row(chain, draw).subspan(statistic_names.size())));
    }
  }
  EXPECT_LT(target.law_z(points), z_limit);
  EXPECT_TRUE(fit.run.exact);
  if (GetParam() != Method::automatic) {
    EXPECT_EQ(fit.run.method, GetParam());
  }
}

TEST_P(EveryExactMethod, GivesTheSameDrawsOnAnyNumberOfThreads) {
  const ProductTarget target(log_gamma_marginal(), 11);
  const Fit one =
      sample(target.model(), {.method = GetParam(), .chains = 5, .draws = 50, .threads = 1, .seed = 2});
  for (const std::size_t threads : {2, 6}) {
    const Fit many = sample(target.model(),
                            {.method = GetParam(), .chains = 5, .draws = 50, .threads = threads, .seed = 2});
    for (std::size_t chain = 0; chain < 5; ++chain) {
      EXPECT_TRUE(std::ranges::equal(one.draws.row(chain, 49), many.draws.row(chain, 49)));
    }
  }
  EXPECT_NE(one.draws.value(0, 0, 49), one.draws.value(0, 1, 49));
}

INSTANTIATE_TEST_SUITE_P(Sample, EveryExactMethod,
                         ::testing::Values(Method::automatic, Method::pbps, Method::hmc, Method::mala,
                                           Method::nuts),
                         [](const auto& info) { return std::string(to_string(info.param)); });

}  // namespace
}  // namespace halfturn::testing
