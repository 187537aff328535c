// Each transform against its exact identities, and against laws that are known in closed form.
#include <gmock/gmock.h>

#include <Eigen/LU>
#include <cmath>
#include <map>
#include <numeric>

#include "halfturn/gradient_check.hpp"
#include "halfturn/parameters.hpp"
#include "halfturn/random.hpp"
#include "halfturn/sample.hpp"
#include "support/checks.hpp"

namespace halfturn::testing {
namespace {

using Values = std::span<const double>;
using Moment = std::function<double(Values)>;

/// A constraint, the positions of its free values, and a density on it with some known expectations.
struct Law {
  std::string name;
  Constraint constraint;
  std::vector<std::size_t> free;
  ConstrainedDensity::Function density;
  std::vector<std::pair<Moment, double>> expectations;
};

void PrintTo(const Law& law, std::ostream* out) { *out << law.name; }

Moment power(std::size_t i, int exponent) {
  return [=](Values v) { return std::pow(v[i], exponent); };
}

/// The sum of exponent * log(value) - precision * value^2 / 2, over the values that `exponents` lists.
ConstrainedDensity::Function powers(const std::map<std::size_t, double>& exponents, double precision = 0) {
  return [=](Values v, std::span<double> gradient) {
    double sum = 0;
    for (const auto& [i, exponent] : exponents) {
      sum += (exponent == 0 ? 0 : exponent * std::log(std::abs(v[i]))) - precision * v[i] * v[i] / 2;
      gradient[i] = (exponent == 0 ? 0 : exponent / v[i]) - precision * v[i];
    }
    return sum;
  };
}

std::vector<Law> laws() {
  const double root_pi = std::sqrt(std::numbers::pi);
  const auto normals = powers({{0, 0}, {1, 0}, {2, 0}}, 1);
  // The squared correlation of rows 2 and 3 of a 4 x 4 factor.
  const Moment correlation = [](Values l) { return std::pow(l[2] * l[3] + l[6] * l[7] + l[10] * l[11], 2); };
  return {
      {"unbounded", unbounded({3}), {0, 1, 2}, normals, {{power(0, 1), 0}, {power(2, 2), 1}}},
      // Rayleigh tails: the square less the bound's is exponential, with mean 2.
      {"lower", bounded({.lower = 1}), {0}, powers({{0, 1}}, 1), {{power(0, 2), 3}}},
      {"upper", bounded({.upper = -2}), {0}, powers({{0, 1}}, 1), {{power(0, 2), 6}}},
      {"interval",
       bounded({1, 4}),
       {0},
       powers({{0, 2}}),
       {{power(0, 1), 255.0 / 84}, {power(0, -2), 1.0 / 7}}},
      // The order statistics of three normals, and of two half-normals.
      {"ordered", ordered(3), {0, 1, 2}, normals, {{power(1, 1), 0}, {power(2, 1), 1.5 / root_pi}}},
      {"positive_ordered", ordered(2, 0), {0, 1}, powers({{0, 0}, {1, 0}}, 1), {{power(1, 1), 2 / root_pi}}},
      // Dirichlet(2, 3, 1, 4).
      {"simplex",
       simplex(4),
       {0, 1, 2},
       powers({{0, 1}, {1, 2}, {3, 3}}),
       {{power(0, 1), 0.2}, {power(2, 1), 0.1}, {power(3, 2), 20.0 / 110}}},
      // LKJ(2), under which each correlation has variance 1 / (2 eta + size - 1).
      {"correlation",
       cholesky_correlation(4),
       {1, 2, 3, 6, 7, 11},
       powers({{5, 4}, {10, 3}, {15, 2}}),
       {{power(1, 2), 1.0 / 7}, {power(3, 2), 1.0 / 7}, {correlation, 1.0 / 7}}},
      // Bartlett's decomposition of a Wishart matrix with 5 degrees of freedom.
      {"covariance",
       cholesky_covariance(3),
       {0, 1, 2, 4, 5, 8},
       powers({{0, 4}, {1, 0}, {2, 0}, {4, 3}, {5, 0}, {8, 2}}, 1),
       {{power(0, 2), 5}, {power(5, 2), 1}, {power(8, 2), 3}}},
  };
}

/// The planted fault: a Jacobian that is counted twice, with a gradient to match.
class WrongJacobian : public Transform {
 public:
  explicit WrongJacobian(Constraint right) : right_(std::move(right)) {}

  std::size_t dimension() const override { return right_->dimension(); }
  std::vector<std::size_t> shape() const override { return right_->shape(); }
  double constrain(Values x, std::span<double> values) const override {
    return factor * right_->constrain(x, values);
  }
  void pull_back(Values x, Values values, Values value_gradient, std::span<double> gradient) const override {
    std::vector<double> scaled(value_gradient.begin(), value_gradient.end());
    for (double& each : scaled) each /= factor;
    right_->pull_back(x, values, scaled, gradient);
    for (double& each : gradient) each *= factor;
  }
  void unconstrain(Values values, std::span<double> x) const override { right_->unconstrain(values, x); }

 private:
  static constexpr double factor = 2;
  Constraint right_;
};

class TransformTest : public ::testing::TestWithParam<Law> {
 protected:
  static Parameters parameters(Constraint constraint = GetParam().constraint) {
    Parameters result;
    result.add("p", std::move(constraint));
    return result;
  }

  std::vector<double> point(double radius) {
    std::vector<double> x(GetParam().constraint->dimension());
    for (double& each : x) each = random_.uniform(-radius, radius);
    return x;
  }

  static std::vector<double> values_at(Values x, double* log_jacobian = nullptr) {
    std::vector<double> values(parameters().columns().size(), NAN);
    const double result = GetParam().constraint->constrain(x, values);
    if (log_jacobian) *log_jacobian = result;
    return values;
  }

  /// The chains' means are independent, so their spread gives the standard error.
  static double largest_z(Constraint constraint) {
    const ConstrainedDensity model(parameters(std::move(constraint)), GetParam().density);
    const Draws draws = sample(model, {.chains = 64, .draws = 500, .threads = 1, .seed = 1}).draws;
    double largest = 0;
    for (const auto& [statistic, expected] : GetParam().expectations) {
      Mean mean;
      for (std::size_t chain = 0; chain < draws.chains(); ++chain) {
        Mean own;
        for (std::size_t i = 0; i < draws.length(); ++i) {
          own.add(statistic(draws.row(chain, i).subspan(statistic_names.size())));
        }
        mean.add(own.value());
      }
      largest = std::max(largest, std::abs(mean.z(expected)));
    }
    return largest;
  }

 private:
  Random random_{7};
};

TEST_P(TransformTest, IsUndoneByItsInverse) {
  for (int trial = 0; trial < 50; ++trial) {
    const std::vector<double> x = point(5);
    EXPECT_THAT(parameters().unconstrain(values_at(x)), ::testing::Pointwise(::testing::DoubleNear(1e-9), x));
  }
}

TEST_P(TransformTest, ReturnsTheDeterminantOfItsDerivative) {
  constexpr double step = 1e-6;
  const std::vector<std::size_t>& free = GetParam().free;
  for (int trial = 0; trial < 10; ++trial) {
    const std::vector<double> x = point(2);
    Eigen::MatrixXd derivative(free.size(), x.size());
    for (std::size_t j = 0; j < x.size(); ++j) {
      std::vector<double> above = x;
      std::vector<double> below = x;
      above[j] += step;
      below[j] -= step;
      for (std::size_t i = 0; i < free.size(); ++i) {
        derivative(i, j) = (values_at(above)[free[i]] - values_at(below)[free[i]]) / (2 * step);
      }
    }
    double log_jacobian = NAN;
    values_at(x, &log_jacobian);
    EXPECT_NEAR(log_jacobian, std::log(std::abs(derivative.determinant())), 1e-6);
  }
}

TEST_P(TransformTest, PullsBackAGradientInEveryValue) {
  const ConstrainedDensity model(parameters(), [](Values v, std::span<double> gradient) {
    double sum = 0;
    for (std::size_t i = 0; i < v.size(); ++i) {
      sum += std::sin(v[i] + i);
      gradient[i] = std::cos(v[i] + i);
    }
    return sum;
  });
  const GradientCheck check = check_gradient(model, {.points = 20});
  EXPECT_TRUE(check.passed()) << check.message();
}

TEST_P(TransformTest, StaysFiniteFarOut) {
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<double> x = point(600);
    double log_jacobian = NAN;
    const std::vector<double> values = values_at(x, &log_jacobian);
    std::vector<double> gradient(x.size());
    GetParam().constraint->pull_back(x, values, std::vector(values.size(), 1.0), gradient);
    EXPECT_TRUE(std::isfinite(std::accumulate(values.begin(), values.end(), log_jacobian)));
    EXPECT_TRUE(std::isfinite(std::accumulate(gradient.begin(), gradient.end(), 0.0)));
  }
}

TEST_P(TransformTest, GivesDrawsOfTheKnownLawUnlessItsJacobianIsWrong) {
  EXPECT_LT(largest_z(GetParam().constraint), z_limit);
  if (GetParam().name == "unbounded") return;  // Its Jacobian is 1, however often it is counted.
  EXPECT_GT(largest_z(std::make_shared<WrongJacobian>(GetParam().constraint)), z_fault);
}

INSTANTIATE_TEST_SUITE_P(, TransformTest, ::testing::ValuesIn(laws()), ::testing::PrintToStringParamName());

}  // namespace
}  // namespace halfturn::testing
