// The multilevel density is the naive one in other coordinates, and its gradient is its own.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/linear_algebra.hpp"
#include "support/checks.hpp"
#include "support/refusal.hpp"
#include "support/world.hpp"

namespace halfturn::testing {
namespace {

const std::vector<Structure> structures{
    {"", {}},
    {" + (1 | b)", {{"b"}}},
    {" + (x | b)", {{"b", {"", "x"}}}},
    {" + (x + z | a)", {{"a", {"", "x", "z"}}}},
    {" + (x || b) + (1 | a)", {{"b"}, {"b", {"x"}}, {"a"}}},
    {" + (1 | a/b) + (x | c)", {{"a"}, {"a:b"}, {"c", {"", "x"}}}},
    {" + (1 | b) + (0 + x + z | b) + (x | a)", {{"b"}, {"b", {"x", "z"}}, {"a", {"", "x"}}}}};

World make_world(const std::string& family, const Structure& structure, std::size_t rows = 70,
                 std::size_t levels = 5) {
  Random random(1);
  World world(family, structure, rows, levels, structure.blocks.size() % 2 == 0, random);
  while (!world.draw_response(world.draw_parameters(random), random)) {
  }
  return world;
}

double log_determinant(const Matrix& square) { return 2 * cholesky(square)->diagonal().array().log().sum(); }

/// A function of an output row.
using Joint = std::function<long double(const std::vector<double>&)>;

/// The normal law of the `hidden` columns given the others, from a joint density that is quadratic in them.
struct Conditional {
  Matrix precision;
  std::vector<double> mode;  ///< A whole row.

  Conditional(const Joint& joint, std::vector<double> row, const std::vector<std::size_t>& hidden)
      : precision(hidden.size(), hidden.size()), mode(std::move(row)) {
    const auto at = [&](std::size_t i, double first, std::size_t j, double second) {
      std::vector<double> moved = mode;
      moved[hidden[i]] += first;
      moved[hidden[j]] += second;
      return joint(moved);
    };
    Matrix slope(hidden.size(), 1);
    for (std::size_t i = 0; i < hidden.size(); ++i) {
      slope(i) = (at(i, 1, i, 0) - at(i, -1, i, 0)) / 2;
      for (std::size_t j = 0; j <= i; ++j)
        precision(i, j) = precision(j, i) = at(i, 1, j, 0) + at(i, 0, j, 1) - at(i, 1, j, 1) - at(i, 0, j, 0);
    }
    const Matrix step = product(outer_square(invert_upper(*cholesky(precision))), slope);
    for (std::size_t i = 0; i < hidden.size(); ++i) mode[hidden[i]] += step(i);
  }
};

/// The columns that are drawn anew for each seed.
std::vector<std::size_t> hidden_columns(const Model& model, std::span<const double> position) {
  const std::vector<double> first = report(model, position, 1);
  const std::vector<double> second = report(model, position, 2);
  std::vector<std::size_t> hidden;
  for (std::size_t k = 0; k < first.size(); ++k) {
    if (first[k] != second[k]) hidden.push_back(k);
  }
  return hidden;
}

/// The joint density with the hidden columns integrated out, times the Jacobian of the others.
double naive_density(const Model& model, const Joint& joint, std::vector<double> position) {
  const std::vector<std::size_t> hidden = hidden_columns(model, position);
  Matrix jacobian(model.columns().size(), position.size());
  for (std::size_t k = 0; k < position.size(); ++k) {
    constexpr double step = 1e-4;
    position[k] += step;
    const std::vector<double> above = report(model, position);
    position[k] -= 2 * step;
    const std::vector<double> below = report(model, position);
    position[k] += step;
    jacobian.col(k) = (view(std::span(above)) - view(std::span(below))) / (2 * step);
  }
  for (const std::size_t column : hidden) jacobian.row(column).setZero();
  const double volume = log_determinant(cross_product(jacobian, jacobian)) / 2;
  if (hidden.empty()) return joint(report(model, position)) + volume;
  const Conditional conditional(joint, report(model, position), hidden);
  return joint(conditional.mode) - log_determinant(conditional.precision) / 2 + volume;
}

Joint joint_of(const World& world, const Model& model, double concentration = 1) {
  return [&world, columns = model.columns(), concentration](const std::vector<double>& row) {
    const Values values = by_label(columns, row);
    return world.log_likelihood(values) + world.log_prior(values, concentration);
  };
}

/// How far the two log densities are from differing by a constant.
double disagreement(const Model& model, const Joint& joint) {
  const std::size_t size = model.dimension();
  const std::vector<double> positions = scatter(model, 3, 0.7);
  std::vector<double> gaps = evaluate(model, positions).values;
  for (std::size_t i = 0; i < gaps.size(); ++i)
    gaps[i] -= naive_density(model, joint, {&positions[i * size], &positions[i * size] + size});
  return std::abs(gaps[1] - gaps[0]) + std::abs(gaps[2] - gaps[0]);
}

double gradient_error(const Model& model) {
  constexpr double step = 1e-4;
  const std::vector<double> position = scatter(model, 1, 0.7);
  const std::vector<double> gradient = evaluate(model, position).gradients;
  std::vector<double> neighbours;
  for (std::size_t k = 0; k < 2 * position.size(); ++k) {
    neighbours.insert(neighbours.end(), position.begin(), position.end());
    neighbours[k * position.size() + k / 2] += k % 2 == 0 ? step : -step;
  }
  const std::vector<double> values = evaluate(model, neighbours).values;
  double squares = 0;
  for (std::size_t k = 0; k < position.size(); ++k)
    squares += std::pow((values[2 * k] - values[2 * k + 1]) / (2 * step) - gradient[k], 2);
  return std::sqrt(squares);
}

TEST(Multilevel, DensityIsTheNaiveOneAndGradientItsOwn) {
  for (const std::string& family : all_families) {
    for (const Structure& structure : structures) {
      SCOPED_TRACE(family + structure.terms);
      const World world = make_world(family, structure);
      const auto model = world.problem().model();
      EXPECT_LT(disagreement(*model, joint_of(world, *model)), 1e-5);
      EXPECT_LT(gradient_error(*model), 1e-5);
    }
  }
}

TEST(Multilevel, ManyLevelsAndLongRunsAgreeToo) {
  const Structure crossed{" + (x | b) + (x | a:b) + (1 | c)", {{"b", {"", "x"}}, {"a:b", {"", "x"}}, {"c"}}};
  const World world = make_world("poisson", crossed, 700, 14);
  const auto model = world.problem().model();
  EXPECT_LT(disagreement(*model, joint_of(world, *model)), 1e-5);
  EXPECT_LT(gradient_error(*model), 1e-5);
  EXPECT_LT(gradient_error(*make_world("gaussian", crossed, 700, 14).problem().model()), 1e-5);
}

TEST(Multilevel, TheComparisonCatchesAWrongPriorOrAMissingJacobian) {
  for (const char* family : {"gaussian", "poisson"}) {
    const World world = make_world(family, structures[3]);
    Problem problem = world.problem();
    problem.options.priors = {"cor=lkj(1.5)"};
    const auto model = problem.model();
    const Joint right = joint_of(world, *model, 1.5);
    EXPECT_LT(disagreement(*model, right), 1e-5);
    EXPECT_GT(disagreement(*model, joint_of(world, *model)), 1e-2);
    const Joint unscaled = [&](const std::vector<double>& row) {
      return right(row) - std::log(by_label(model->columns(), row).at("sd(a)"));
    };
    EXPECT_GT(disagreement(*model, unscaled), 1e-2);
  }
}

TEST(Multilevel, IntegratedLevelsAreDrawnFromTheirConditionalLaw) {
  const World world = make_world("gaussian", structures[6]);
  const auto model = world.problem().model();
  const std::vector<double> position = scatter(*model, 1, 1);
  const std::vector<std::size_t> hidden = hidden_columns(*model, position);
  ASSERT_EQ(hidden.size(), 15);
  const Conditional law(joint_of(world, *model), report(*model, position), hidden);
  const Matrix upper = *cholesky(law.precision);
  std::vector<Mean> means(hidden.size());
  std::vector<Mean> products(hidden.size() * hidden.size());
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    const std::vector<double> row = report(*model, position, seed);
    Matrix error(hidden.size(), 1);
    for (std::size_t i = 0; i < hidden.size(); ++i) error(i) = row[hidden[i]] - law.mode[hidden[i]];
    const Matrix standard = product(upper, error);
    const Matrix square = outer_square(standard) - Matrix::Identity(hidden.size(), hidden.size());
    for (std::size_t i = 0; i < means.size(); ++i) means[i].add(standard(i));
    for (std::size_t i = 0; i < products.size(); ++i) products[i].add(square(i));
  }
  for (const Mean& mean : means) EXPECT_LT(std::abs(mean.z(0)), z_limit);
  for (const Mean& mean : products) EXPECT_LT(std::abs(mean.z(0)), z_limit);
}

TEST(Multilevel, APointsResultIsTheSameInAnyBatchAndOnAnyThreads) {
  for (const char* family : {"gaussian", "negbinomial", "categorical"}) {
    const Problem problem = make_world(family, structures[5], 70'000, 40).problem();
    const auto pool = make_thread_pool(3);
    const auto model = problem.model();
    const std::vector<double> positions = scatter(*model, 3, 1);
    const Results together = evaluate(*model, positions);
    const Results alone =
        evaluate(*problem.model(*pool), std::span(positions).last(model->dimension()), false, *pool);
    EXPECT_EQ(alone.values[0], together.values[2]);
    EXPECT_TRUE(std::ranges::equal(alone.gradients, std::span(together.gradients).last(model->dimension())));
  }
}

TEST(Multilevel, InitialValuesComeBackOut) {
  const auto model = make_world("ordinal", structures[4]).problem().model();
  std::vector<double> position =
      model->unconstrain(R"j({"b": [0.3, -1], "cut": [-1, 0.5, 2], "sd(a)": 0.25})j");
  std::ranges::replace_if(position, [](double x) { return std::isnan(x); }, 0);
  const Values values = by_label(model->columns(), report(*model, position));
  EXPECT_NEAR(values.at("sd(a)"), 0.25, 1e-9);
  EXPECT_NEAR(values.at("x"), 0.3, 1e-9);
  EXPECT_NEAR(values.at("1|2"), 0.5, 1e-9);
  EXPECT_THAT(refusal([&] { model->unconstrain(R"({"cut": [1, 0, 2]})"); }), mentions("increase"));
}

}  // namespace
}  // namespace halfturn::testing
