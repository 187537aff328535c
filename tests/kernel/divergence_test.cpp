// Every kernel that integrates a trajectory reports a divergence, in its Info and in its counts.
#include <gtest/gtest.h>

#include "kernel/adjusted.hpp"
#include "kernel/hmc.hpp"
#include "kernel/nuts.hpp"
#include "kernel/pbps.hpp"
#include "support/targets.hpp"

namespace halfturn::testing {
namespace {

constexpr std::size_t transition_count = 200;
constexpr Index dimension = 20;

struct DivergenceCounts {
  std::size_t divergent = 0;
  std::size_t cleared = 0;
  bool operator==(const DivergenceCounts&) const = default;
};

/// One transition from each of `transition_count` draws of a normal with standard deviation `sd`. Leapfrog
/// steps are stable on it only if they are shorter than 2 * `sd`.
DivergenceCounts count_divergences(const Kernel& kernel, double sd) {
  const Density model(dimension, [sd](std::span<const double> x, std::span<double> gradient) {
    view(gradient) = -view(x) / (sd * sd);
    return view(x).dot(view(gradient)) / 2;
  });
  DivergenceCounts counts;
  const Moves moves = run_chains(
      model, [sd](Random& random) -> Vector { return sd * standard_normal(dimension, random); },
      [&](Chain& chain) -> Task<> {
        const Info info = co_await kernel.step(chain);
        counts.divergent += info.divergent ? 1 : 0;
        counts.cleared += info.divergence_cleared ? 1 : 0;
      },
      transition_count, 1);
  EXPECT_EQ(moves.counts.divergences, counts.divergent);
  if (counts.divergent + counts.cleared == transition_count) {
    EXPECT_EQ(moves.moved(), 0);
  }
  return counts;
}

void expect_divergences_only_where_unstable(const Kernel& kernel) {
  EXPECT_EQ(count_divergences(kernel, 1), DivergenceCounts{});
  EXPECT_EQ(count_divergences(kernel, 1e-4), DivergenceCounts{.divergent = transition_count});
}

PbpsKernel make_pbps_kernel(const HmcSettings& escape) {
  PbpsSettings settings;
  settings.bounces = std::make_shared<AdjustedBounces>(4);
  settings.escape_share = 1;
  settings.escape = escape;
  return PbpsKernel(settings);
}

class Divergences : public ::testing::TestWithParam<Splitting> {
 protected:
  const Dynamics dynamics{.splitting = GetParam(), .step_size = 0.3};
};

TEST_P(Divergences, AreReportedByMala) { expect_divergences_only_where_unstable(HmcKernel({dynamics, 1})); }

TEST_P(Divergences, AreReportedByHmc) {
  for (const double careful_share : {0.0, 0.06})
    expect_divergences_only_where_unstable(HmcKernel({dynamics, 6, careful_share}));
}

TEST_P(Divergences, AreReportedByNuts) { expect_divergences_only_where_unstable(NutsKernel({dynamics})); }

TEST_P(Divergences, AreReportedByTheHmcTransitionsOfPbps) {
  expect_divergences_only_where_unstable(make_pbps_kernel({dynamics, 6}));
}

INSTANTIATE_TEST_SUITE_P(Integrators, Divergences,
                         ::testing::Values(Splitting::leapfrog, Splitting::three_stage, Splitting::rotation));

TEST(ClearedDivergences, AreReportedWhereOnlyHalfStepsAreStable) {
  // Any positive share enables the retry, and this one never selects the short steps themselves.
  const HmcSettings settings{{.splitting = Splitting::leapfrog, .step_size = 3, .jitter = 0}, 10, 1e-12};
  const DivergenceCounts expected{.cleared = transition_count};
  EXPECT_EQ(count_divergences(HmcKernel(settings), 1), expected);
  EXPECT_EQ(count_divergences(make_pbps_kernel(settings), 1), expected);
}

}  // namespace
}  // namespace halfturn::testing
