// The gradient checker passes right gradients of any scale, and finds wrong ones.
#include "halfturn/gradient_check.hpp"

#include <cmath>

#include "halfturn/density.hpp"
#include "support/refusal.hpp"

namespace halfturn::testing {
namespace {

/// Student's t at the given scale in x[1], whose derivative is multiplied by `fault`.
Density student(double scale, double constant, double fault) {
  return {2, [=](auto x, auto gradient) {
            const double z = x[1] / scale;
            gradient[0] = -std::exp(x[0]);
            gradient[1] = fault * -6 * z / (1 + z * z) / scale;
            return constant - std::exp(x[0]) - 3 * std::log1p(z * z);
          }};
}

TEST(GradientCheck, TellsASmallErrorFromRoundingAtAnyScale) {
  for (const double scale : {1e-5, 1e-2, 1.0, 1e4}) {
    for (const double constant : {0.0, 1e6}) {
      const std::vector<double> x = {0.3, 0.7 * scale};
      EXPECT_TRUE(check_gradient_at(student(scale, constant, 1), x).passed()) << scale;
      EXPECT_TRUE(check_gradient(student(scale, constant, 1), {.points = 200}).passed()) << scale;
      const GradientCheck check = check_gradient_at(student(scale, constant, 1.0001), x);
      ASSERT_EQ(check.mismatches.size(), 1) << scale;
      EXPECT_EQ(check.mismatches[0].coordinate, 1);
    }
  }
}

TEST(GradientCheck, NamesTheCoordinateOfANanGradient) {
  const GradientCheck check = check_gradient(student(1, 0, NAN));
  EXPECT_THAT(check.message(), ::testing::ContainsRegex("3 of 6 derivatives disagree.*x\\[1\\].*nan"));
}

TEST(GradientCheck, WorksBesideTheEdgeOfTheSupport) {
  const Density model(1, [](auto x, auto gradient) {
    if (x[0] <= 0) throw std::domain_error("x must be positive");
    gradient[0] = 1 / x[0];
    return std::log(x[0]);
  });
  EXPECT_EQ(check_gradient(model, {.points = 10}).compared, 10);
  EXPECT_TRUE(check_gradient_at(model, std::vector{1e-4}).passed());
  EXPECT_THAT([&] { check_gradient_at(model, std::vector{-1.0}); }, throws("x must be positive"));
  EXPECT_THAT([&] { check_gradient(model, {.radius = 0}); }, throws("x must be positive"));
  EXPECT_THAT([&] { check_gradient_at(model, std::vector{1.0, 2.0}); }, throws("has 2 coordinates"));
}

TEST(GradientCheck, NeedsALogDensity) {
  const Density score = Density::from_score(1, [](auto x, auto gradient) { gradient[0] = -x[0]; });
  EXPECT_THAT([&] { check_gradient(score); }, throws("no log density"));
}

}  // namespace
}  // namespace halfturn::testing
