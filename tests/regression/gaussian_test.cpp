// The gaussian model where its sufficient statistics are at the edge of double precision.
#include <gtest/gtest.h>

#include "halfturn/regression.hpp"
#include "halfturn/sample.hpp"
#include "halfturn/summary.hpp"
#include "support/checks.hpp"

namespace halfturn::testing {
namespace {

TEST(Gaussian, ANarrowPriorBesideAWideOneStillFeelsTheData) {
  // y = 0.6 b + 0.8 e over a full factorial in a, b and e, with a million rows' weight.
  Table table = parse_table(
      "y,a,b,w\n1.4,1,1,125000\n-0.2,1,1,125000\n0.2,1,-1,125000\n-1.4,1,-1,125000\n"
      "1.4,-1,1,125000\n-0.2,-1,1,125000\n0.2,-1,-1,125000\n-1.4,-1,-1,125000\n");
  const auto model = make_regression(
      std::move(table),
      {.formula = "y ~ a + b", .weights = "w", .priors = {"a=normal(0,99)", "b=normal(0,9e-6)"}},
      serial_executor());
  const ColumnSummary slope = summarize(sample(*model, {.threads = 1, .seed = 1})).columns[2];
  // The prior's variance times the likelihood's slope at 0, where sigma is 1: 5.4 standard deviations.
  EXPECT_NEAR(slope.mean, 9e-6 * 9e-6 * 0.6e6, z_limit * slope.mcse_mean);
}

}  // namespace
}  // namespace halfturn::testing
