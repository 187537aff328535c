// A point's results do not depend, to the last bit, on its batch, its lane or the threads.
#include <gtest/gtest.h>

#include <algorithm>

#include "halfturn/abilities.hpp"
#include "support/regressions.hpp"

namespace halfturn::testing {
namespace {

void expect_independent(const Model& model, const Model& twin, Executor& executor) {
  const std::size_t size = model.dimension();
  std::vector<double> positions = scatter(model, 11, 0.2);
  positions[2 * size + 1] = 1e5;  // Too far out for single precision, unlike its neighbours.
  for (const bool rough : {false, true}) {
    const Results together = evaluate(twin, positions, rough, executor);
    const auto alone = model.make_evaluator(serial_executor());
    for (std::size_t i = 0; i < 11; ++i) {
      if (i == 2) continue;
      const auto position = std::span(positions).subspan(i * size, size);
      EXPECT_EQ(evaluate(model, position, rough).values[0], together.values[i]);
      double value = 0;
      alone->evaluate({.size = 1, .positions = position, .log_densities = {&value, 1}});
      EXPECT_EQ(value, together.values[i]);
      std::vector<double> gradient(size);
      alone->evaluate({.size = 1, .positions = position, .gradients = gradient, .rough = rough});
      EXPECT_TRUE(std::ranges::equal(gradient, std::span(together.gradients).subspan(i * size, size))) << i;
    }
  }
}

TEST(Batches, DoNotChangeAPoint) {
  for (const std::string family :
       {"gaussian", "binomial", "probit", "poisson", "negbinomial", "gamma", "student_t"}) {
    const auto model =
        generate(family, {.rows = 900, .terms = "x0 + rare + whole + f:x1 + g + offset(e)"}).model();
    expect_independent(*model, *model, serial_executor());
  }
}

TEST(Threads, DoNotChangeAPointOrAHessian) {
  const Problem problem = generate("negbinomial", {.rows = 150'000, .terms = "x0 + x1 + rare + f + g"});
  const auto pool = make_thread_pool(3);
  const auto model = problem.model();
  const auto twin = problem.model(*pool);
  expect_independent(*model, *twin, *pool);

  const std::vector<double> position = scatter(*model, 1, 0.1);
  std::vector<double> serial(position.size() * position.size());
  std::vector<double> parallel(serial.size());
  model->ability<HasHessian>()->hessian(position, serial, serial_executor());
  twin->ability<HasHessian>()->hessian(position, parallel, *pool);
  EXPECT_EQ(serial, parallel);
}

TEST(Parts, AddUpToTheWhole) {
  const Problem problem = generate("poisson", {.rows = 150'000, .terms = "x0 + x1 + rare + f"});
  const auto model = problem.model();
  const NaiveDensity naive(problem);
  const std::vector<double> first = scatter(*model, 1, 0.1, 1);
  const std::vector<double> second = scatter(*model, 1, 0.1, 2);
  EXPECT_NEAR(evaluate(*model, first).values[0] - evaluate(*model, second).values[0],
              naive(report(*model, first)) - naive(report(*model, second)), 1e-7);
}

TEST(RoughGradients, GiveWayToExactOnesWhereTheDataAreTooSharp) {
  Problem problem = generate("poisson", {.terms = "x0"});
  const auto is_exact = [&] {
    const auto model = problem.model();
    const std::vector<double> position = scatter(*model, 1, 0.01);
    return evaluate(*model, position, true).gradients == evaluate(*model, position).gradients;
  };
  EXPECT_FALSE(is_exact());
  for (double& count : problem.table.columns[0].values) count += 1e9;
  EXPECT_TRUE(is_exact());
}

}  // namespace
}  // namespace halfturn::testing
