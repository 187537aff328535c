// Every family on every structure, against the naive density and against differences.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <tuple>
#include <utility>

#include "halfturn/abilities.hpp"
#include "support/regressions.hpp"

namespace halfturn::testing {
namespace {

using Matrix = std::vector<std::vector<double>>;

/// Central differences of a vector function; the first index is the coordinate that moved.
template <class Function>
Matrix differences(std::vector<double> position, Function function, double step = 1e-5) {
  Matrix result;
  for (double& coordinate : position) {
    const double centre = std::exchange(coordinate, coordinate - step);
    const std::vector<double> below = function(position);
    coordinate = centre + step;
    std::vector<double>& line = result.emplace_back(function(position));
    for (std::size_t k = 0; k < line.size(); ++k) line[k] = (line[k] - below[k]) / (2 * step);
    coordinate = centre;
  }
  return result;
}

double log_determinant(Matrix matrix) {
  double total = 0;
  for (std::size_t j = 0; j < matrix.size(); ++j) {
    std::swap(matrix[j], *std::max_element(matrix.begin() + j, matrix.end(), [&](auto& a, auto& b) {
                return std::abs(a[j]) < std::abs(b[j]);
              }));
    total += std::log(std::abs(matrix[j][j]));
    for (std::size_t i = j + 1; i < matrix.size(); ++i) {
      const double factor = matrix[i][j] / matrix[j][j];
      for (std::size_t k = j; k < matrix.size(); ++k) matrix[i][k] -= factor * matrix[j][k];
    }
  }
  return total;
}

/// The model's density less that of `reported`, carried over to its coordinates. It must be a constant.
template <class Density>
double gap(const Model& model, const std::vector<double>& position, const Density& reported) {
  const Matrix jacobian = differences(position, [&](const auto& x) { return report(model, x); }, 1e-4);
  return evaluate(model, position).values[0] - reported(report(model, position)) - log_determinant(jacobian);
}

template <class Density>
void expect_density(const Model& model, const Density& reported, double tolerance = 1e-7) {
  const double first = gap(model, scatter(model, 1, 0.01), reported);
  for (const double spread : {0.1, 0.3, 0.6}) {
    const std::vector<double> position = scatter(model, 1, spread, 7);
    EXPECT_NEAR(gap(model, position, reported), first,
                tolerance + 1e-13 * std::abs(evaluate(model, position).values[0]));
  }
}

double largest(const std::vector<double>& values) {
  return std::abs(std::ranges::max(values, {}, [](double x) { return std::abs(x); }));
}

void expect_gradient(const Model& model) {
  const std::vector<double> position = scatter(model, 1, 0.2);
  const std::vector<double> gradient = evaluate(model, position).gradients;
  const Matrix expected = differences(position, [&](const auto& x) { return evaluate(model, x).values; });
  for (std::size_t j = 0; j < gradient.size(); ++j)
    EXPECT_NEAR(gradient[j], expected[j][0], 1e-7 * largest(gradient)) << j;
}

void expect_hessian(const Model& model) {
  const std::vector<double> position = scatter(model, 1, 0.2);
  std::vector<double> hessian(position.size() * position.size());
  model.ability<HasHessian>()->hessian(position, hessian, serial_executor());
  const Matrix expected = differences(position, [&](const auto& x) { return evaluate(model, x).gradients; });
  const double tolerance = 1e-6 * largest(hessian);
  for (std::size_t cell = 0; cell < hessian.size(); ++cell) {
    ASSERT_NEAR(hessian[cell], -expected[cell / position.size()][cell % position.size()], tolerance) << cell;
  }
}

const std::vector<std::string> families{"gaussian", "bernoulli",   "binomial", "probit",
                                        "poisson",  "negbinomial", "gamma",    "student_t"};

const std::vector<Shape> shapes{
    {.name = "intercept", .rows = 9, .terms = "1"},
    {.name = "dense", .rows = 1111, .terms = "x0 * x1"},
    {.name = "sparse", .rows = 700, .terms = "x0 + rare + whole + f + g"},
    {.name = "merged", .rows = 500, .terms = "f + whole"},
    {.name = "merged_weighted", .rows = 500, .terms = "f * whole", .weighted = true},
    {.name = "offset_weighted", .terms = "x0 + f:x1 + offset(e)", .weighted = true},
    {.name = "no_intercept", .rows = 64, .terms = "0 + f + rare"},
    {.name = "no_intercept_later_factor", .rows = 64, .terms = "0 + x0 + f + offset(e)"},
    {.name = "through_origin", .rows = 64, .terms = "0 + x0 + rare"},
    {.name = "collinear", .terms = "x0 + I(2 * x0) + I(0 * x1)"},
};

class Densities : public ::testing::TestWithParam<std::tuple<std::string, std::size_t>> {
 protected:
  Problem problem = generate(std::get<0>(GetParam()), shapes[std::get<1>(GetParam())]);
  std::unique_ptr<Model> model = problem.model();
};

TEST_P(Densities, MatchTheNaiveOne) { expect_density(*model, NaiveDensity(problem)); }
TEST_P(Densities, HaveTheirGradient) { expect_gradient(*model); }
TEST_P(Densities, HaveTheirHessian) { expect_hessian(*model); }

TEST_P(Densities, AreExactBesideARoughGradient) {
  const std::vector<double> positions = scatter(*model, 3, 0.2);
  const Results exact = evaluate(*model, positions);
  const Results rough = evaluate(*model, positions, true);
  for (std::size_t i = 0; i < 3; ++i)
    EXPECT_NEAR(rough.values[i], exact.values[i], 1e-13 * (1e3 + std::abs(exact.values[i])));
  const double tolerance = 2e-5 * (largest(exact.gradients) + problem.table.rows());
  for (std::size_t j = 0; j < positions.size(); ++j)
    EXPECT_NEAR(rough.gradients[j], exact.gradients[j], tolerance);
}

TEST_P(Densities, StartFromReportedValues) {
  const std::vector<double> position = scatter(*model, 1, 0.3);
  const std::vector<double> row = report(*model, position);
  std::ostringstream json;
  json.precision(17);
  for (std::size_t j = 0; j < row.size(); ++j)
    json << (j == 0 ? "{\"" : ",\"") << model->columns()[j].name << "\":" << row[j];
  const std::vector<double> found = model->unconstrain(json.str() + "}");
  for (std::size_t j = 0; j < position.size(); ++j) EXPECT_NEAR(found[j], position[j], 1e-9);
}

INSTANTIATE_TEST_SUITE_P(All, Densities,
                         ::testing::Combine(::testing::ValuesIn(families),
                                            ::testing::Range<std::size_t>(0, shapes.size())),
                         [](const auto& info) {
                           return std::get<0>(info.param) + "_" + shapes[std::get<1>(info.param)].name;
                         });

TEST(Densities, ComparisonNoticesAWrongPrior) {
  Problem problem = generate("poisson", shapes[1]);
  const auto model = problem.model();
  problem.options.prior_scale = 2.51;
  const NaiveDensity wrong(problem);
  EXPECT_GT(
      std::abs(gap(*model, scatter(*model, 1, 0.6, 7), wrong) - gap(*model, scatter(*model, 1, 0.01), wrong)),
      1e-5);
}

TEST(Priors, AreTheOnesAskedFor) {
  for (const std::string family : {"gaussian", "student_t", "gamma"}) {
    Problem problem = generate(family, {.rows = 40, .terms = "0 + x0 + x1 + whole"});
    const std::string scale = family == "gamma" ? "shape" : "sigma";
    problem.options.priors = {"x1 = cauchy(0.5, 0.2)", "b=student_t(3, 0, 2)", "b.3=normal(-1,1e4)",
                              scale + "=half-normal(3)"};
    if (family == "student_t") problem.options.priors.emplace_back("nu=gamma(3, 0.5)");
    const auto model = problem.model();
    const NaiveDensity naive(problem);
    expect_density(*model, [&](const std::vector<double>& p) {
      return naive.log_likelihood(p) - 2 * std::log1p(p[0] * p[0] / 12) -
             std::log1p(std::pow((p[1] - 0.5) / 0.2, 2)) - std::pow((p[2] + 1) / 1e4, 2) / 2 -
             p[3] * p[3] / 18 + (p.size() == 5 ? 2 * std::log(p[4]) - p[4] / 2 : 0);
    });
    expect_gradient(*model);
    expect_hessian(*model);
  }
}

TEST(Gaussian, StaysAccurateWhenTheFitIsNearlyPerfect) {
  for (const std::string terms : {"x0 + x1", "x0 + x1 + I(2 * x0)"}) {
    Problem problem = generate("gaussian", {.rows = 200, .terms = terms});
    auto& columns = problem.table.columns;
    for (std::size_t i = 0; i < 200; ++i)
      columns[0].values[i] = 3 * columns[1].values[i] - columns[2].values[i] + 1e-8 * columns[0].values[i];
    const auto model = problem.model();
    const NaiveDensity naive(problem);
    // Positions that differ in sigma alone, around the truth.
    const std::string slopes = terms.size() > 7 ? "3, -1, 0" : "3, -1";
    const auto at = [&](double sigma) {
      return model->unconstrain("{\"b\": [5e-7, " + slopes + "], \"sigma\": " + std::to_string(sigma) +
                                "e-8}");
    };
    const double jacobian = model->traits().has_rough ? 1 : 4;
    const double found = evaluate(*model, at(5)).values[0] - evaluate(*model, at(3)).values[0];
    EXPECT_NEAR(found,
                naive(report(*model, at(5))) - naive(report(*model, at(3))) + jacobian * std::log(5.0 / 3),
                1e-4);
  }
}

TEST(CurvatureBounds, HoldEverywhereOrAreNotOffered) {
  for (const std::string family : {"binomial", "probit", "poisson"}) {
    Problem problem = generate(family, {.rows = 20, .terms = "x0 + f", .weighted = true});
    problem.options.priors = {"x0=cauchy(0, 0.1)"};
    const auto model = problem.model();
    const std::size_t size = model->dimension();
    std::vector<double> lower(size * size), upper(lower), hessian(lower);
    ASSERT_EQ(model->ability<HasCurvatureBounds>()->curvature_bounds(lower, upper, serial_executor()),
              family != "poisson");
    for (int trial = 0; trial < 300 && family != "poisson"; ++trial) {
      model->ability<HasHessian>()->hessian(scatter(*model, 1, 0.01 * trial, trial), hessian,
                                            serial_executor());
      const std::vector<double> direction = scatter(*model, 1, 10, 1000 + trial);
      const auto along = [&](const std::vector<double>& matrix) {
        double total = 0;
        for (std::size_t cell = 0; cell < matrix.size(); ++cell)
          total += direction[cell / size] * matrix[cell] * direction[cell % size];
        return total;
      };
      EXPECT_LE(along(lower), along(hessian));
      EXPECT_LE(along(hessian), along(upper));
    }
  }
}

TEST(Tails, KeepTheirAccuracy) {
  for (const std::string family : {"bernoulli", "probit", "negbinomial"}) {
    const Problem problem = generate(family, {.terms = "x0"});
    const auto model = problem.model();
    const NaiveDensity naive(problem);
    std::vector<double> near = scatter(*model, 1, 0);
    std::vector<double> far = near;
    far[1] = family == "probit" ? 7 : 150;
    const double expected = naive(report(*model, far)) - naive(report(*model, near));
    EXPECT_NEAR(evaluate(*model, far).values[0] - evaluate(*model, near).values[0], expected,
                1e-12 * std::abs(expected));
  }
}

TEST(Tails, NeverLookLikely) {
  for (const std::string& family : families) {
    const auto model = generate(family, shapes[5]).model();
    const double typical = evaluate(*model, scatter(*model, 1, 0)).values[0];
    for (std::size_t j = 0; j < model->dimension(); ++j) {
      for (const double wild : {1e3, -1e3, 1e200, -1e200, double{INFINITY}, double{NAN}}) {
        std::vector<double> position = scatter(*model, 1, 0);
        position[j] = wild;
        EXPECT_FALSE(evaluate(*model, position, true).values[0] > typical)
            << family << ' ' << j << ' ' << wild;
      }
    }
  }
}

}  // namespace
}  // namespace halfturn::testing
