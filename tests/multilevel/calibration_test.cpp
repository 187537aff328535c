// Simulation-based calibration: parameters drawn from the prior have uniform ranks among the posterior draws.
//
// The ranks of every parameter, and of the log-likelihood, are tested for bias and for spread. The long
// version runs with --gtest_also_run_disabled_tests.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "halfturn/sample.hpp"
#include "support/checks.hpp"
#include "support/world.hpp"

namespace halfturn::testing {
namespace {

const Structure plain{"", {}};
const Structure slopes{" + (x | b)", {{"b", {"", "x"}}}};
const Structure crossed{" + (1 | a) + (x || b)", {{"a"}, {"b"}, {"b", {"x"}}}};

/// The first two Legendre polynomials of a uniform rank have mean 0 and variance 1.
struct RankSums {
  double bias = 0;
  double spread = 0;

  void add(std::size_t below, std::size_t draws, Random& random) {
    const double centred = 2 * (below + random.uniform()) / (draws + 1.0) - 1;
    bias += std::sqrt(3) * centred;
    spread += std::sqrt(5) * (3 * centred * centred - 1) / 2;
  }
};

struct Verdict {
  double z = 0;
  std::string worst;
};

void add_ranks(const World& world, Values truth, const Draws& draws, Random& random,
               std::map<std::string, RankSums>& sums) {
  constexpr std::size_t thinning = 5;
  truth["log-likelihood"] = world.log_likelihood(truth);
  std::map<std::string, std::size_t> below;
  for (std::size_t draw = 0; draw < draws.length(); draw += thinning) {
    Values values = by_label(draws.columns(), draws.row(0, draw).subspan(statistic_names.size()));
    values["log-likelihood"] = world.log_likelihood(values);
    for (const auto& [label, value] : values) below[label] += value < truth.at(label) ? 1 : 0;
  }
  for (const auto& [label, count] : below) sums[label].add(count, draws.length() / thinning, random);
}

Verdict calibrate(const std::string& family, const Structure& structure, int replicates,
                  double inflation = 1) {
  Random random(
      make_key(1, std::ranges::find(all_families, family) - all_families.begin(), structure.blocks.size()));
  World world(family, structure, 40, 5, false, random);
  world.use_narrow_priors();
  std::map<std::string, RankSums> sums;
  for (int replicate = 0; replicate < replicates;) {
    const Values truth = world.draw_parameters(random, inflation);
    // Choosing by the data alone leaves the posterior, and so the ranks, as they are.
    if (!world.draw_response(truth, random)) continue;
    const Options options{.chains = 1, .draws = 150, .seed = ++replicate};
    add_ranks(world, truth, sample(*world.problem().model(), options, serial_executor()).draws, random, sums);
  }
  Verdict verdict;
  for (const auto& [label, sum] : sums) {
    const double z = std::max(std::abs(sum.bias), std::abs(sum.spread)) / std::sqrt(replicates);
    if (z > verdict.z) verdict = {z, label};
  }
  return verdict;
}

void calibrate_family(const std::string& family, const std::vector<Structure>& structures, int replicates) {
  for (const Structure& structure : structures) {
    const auto [z, worst] = calibrate(family, structure, replicates);
    EXPECT_LT(z, z_limit) << family << structure.terms << ": " << worst;
    std::cout << family << structure.terms << ": the largest z is " << z << ", of " << worst << '\n';
  }
}

TEST(Calibration, EveryFamilyWithAndWithoutGroups) {
  for (const std::string& family : all_families) calibrate_family(family, {plain, slopes}, 60);
}

TEST(Calibration, CatchesSdsThatAreNotFromThePrior) {
  EXPECT_GT(calibrate("bernoulli", slopes, 60, 4).z, z_fault);
}

class LongCalibration : public ::testing::TestWithParam<std::string> {};

TEST_P(LongCalibration, DISABLED_Long) { calibrate_family(GetParam(), {plain, slopes, crossed}, 300); }

INSTANTIATE_TEST_SUITE_P(Families, LongCalibration, ::testing::ValuesIn(all_families),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace halfturn::testing
