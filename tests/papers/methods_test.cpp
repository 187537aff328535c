// Whole runs with the papers' methods, events and starts.
#include <algorithm>

#include "halfturn/sample.hpp"
#include "kernel/papers/review.hpp"
#include "papers/fixtures.hpp"

namespace halfturn::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Every `stride`-th draw of every chain.
std::vector<Vector> points_of(const Fit& fit, std::size_t stride) {
  std::vector<Vector> points;
  for (std::size_t chain = 0; chain < fit.draws.chains(); ++chain) {
    for (std::size_t draw = 0; draw < fit.draws.length(); draw += stride) {
      Vector& point = points.emplace_back(static_cast<Index>(fit.draws.columns().size()));
      for (Index k = 0; k < point.size(); ++k) point[k] = fit.draws.value(k, chain, draw);
    }
  }
  return points;
}

Density without_values(const Model& model) {
  return Density::from_score(model.dimension(), [&](std::span<const double> x, std::span<double> gradient) {
    model.make_evaluator(serial_executor())->evaluate({1, x, {}, gradient});
  });
}

class Methods : public ::testing::Test {
 protected:
  /// Draws five apart are as good as independent.
  Fit expect_right(const Model& sampled) {
    Fit fit = sample(sampled, options);
    EXPECT_LT(target.law_z(points_of(fit, options.method == Method::sphmc ? 1 : 5)), z_limit);
    EXPECT_THAT(fit.run.warnings, IsEmpty());
    return fit;
  }

  ProductTarget target{log_cosh_marginal(), 3};
  Density model = target.model();
  Options options{.draws = 4000, .threads = 1, .seed = 1};
};

TEST_F(Methods, PublishedSaysWhatItEstimatedAndCounted) {
  options.method = Method::published;
  const RunRecord run = expect_right(model).run;
  EXPECT_FALSE(run.exact);
  EXPECT_EQ(run.events, Events::capped);
  EXPECT_EQ(run.start, Start::recursive);
  EXPECT_THAT(run.notes, Contains(HasSubstr("alpha and beta were estimated")));
  EXPECT_TRUE(run.counts.contains("caps") && run.counts.contains("clips") &&
              run.counts.contains("violations"));
}

TEST_F(Methods, PublishedKeepsTheConditionNumberThatItIsGiven) {
  options = {.method = Method::published, .events = Events::bound, .seed = 1, .alpha = 0.25, .beta = 1};
  const RunRecord run = expect_right(model).run;
  EXPECT_DOUBLE_EQ(run.settings.at("beta") / run.settings.at("alpha"), 4);
  EXPECT_EQ(run.counts.at("caps") + run.counts.at("violations"), 0);
  EXPECT_THAT(run.notes, IsEmpty());
}

TEST_F(Methods, SphmcMakesIndependentDraws) {
  options = {.method = Method::sphmc, .draws = 200, .threads = 1, .seed = 1};
  const Fit fit = expect_right(model);
  EXPECT_FALSE(fit.run.exact);
  const std::vector<Vector> points = points_of(fit, 1);
  Mean lagged;
  // Jumps of one draw and of two are equally long only if the chain has no memory.
  for (std::size_t k = 2; k < points.size(); k += 3) {
    lagged.add((points[k] - points[k - 2]).squaredNorm() - (points[k] - points[k - 1]).squaredNorm());
  }
  EXPECT_LT(lagged.z(0), z_limit);
}

TEST_F(Methods, BoundEventsAreExactAndCappedOnesAreNot) {
  options.events = Events::capped;
  EXPECT_FALSE(expect_right(model).run.exact);
  options.events = Events::bound;
  EXPECT_THAT([&] { sample(model, options); }, fails_with<InputError>("'adjusted' events"));
  options.beta = 1;
  const RunRecord run = expect_right(model).run;
  EXPECT_TRUE(run.exact);
  EXPECT_EQ(run.events, Events::bound);
  EXPECT_TRUE(expect_right(without_values(model)).run.exact);
}

TEST_F(Methods, EitherStartLeadsToExactDraws) {
  for (const Start start : {Start::sphmc, Start::recursive}) {
    options.start = start;
    const RunRecord run = expect_right(model).run;
    EXPECT_TRUE(run.exact);
    EXPECT_EQ(run.start, start);
  }
}

TEST_F(Methods, TheAutomaticStartTakesPhasesInHighDimensionsOnly) {
  const auto run_at = [](std::size_t dimension, Start start) {
    // The curvature falls from 1 at the mode to 1/4, so a reference from the mode is far too narrow.
    const Density wide(dimension, [](std::span<const double> x, std::span<double> gradient) {
      const Eigen::ArrayXd roots = (view(x).array().square() + 1).sqrt();
      view(gradient) = -view(x).array() * (0.25 + 0.75 / roots);
      return -view(x).squaredNorm() / 8 - 0.75 * roots.sum();
    });
    return sample(wide, {.start = start, .chains = 2, .draws = 1, .warmup = 0, .threads = 1, .seed = 1});
  };
  const Marginal truth([](double x) { return x * x / 8 + 0.75 * std::hypot(1, x); }, {});
  const auto error_of = [&](const Fit& fit) {
    const double square = points_of(fit, 1).front().array().square().mean();
    return std::abs(square / truth.expectation([](double x) { return x * x; }) - 1);
  };
  EXPECT_EQ(run_at(5000, Start::automatic).run.start, Start::reference);
  const Fit automatic = run_at(30000, Start::automatic);
  EXPECT_EQ(automatic.run.start, Start::sphmc);
  EXPECT_LT(error_of(automatic), error_of(run_at(30000, Start::reference)) / 2);
}

TEST_F(Methods, AStartThatBreaksDownFallsBack) {
  const Density bounded(1, [](std::span<const double> x, std::span<double> gradient) {
    gradient[0] = x[0] < 1 ? -x[0] : NAN;
    return x[0] * gradient[0] / 2;
  });
  options = {.start = Start::recursive, .draws = 100, .threads = 1, .seed = 1};
  EXPECT_THAT(sample(bounded, options).run.notes, Contains(HasSubstr("start failed")));
  options.method = Method::published;
  EXPECT_THAT([&] { sample(bounded, options); }, fails_with("not finite"));
}

TEST_F(Methods, WrongOrHopelessBoundsStopTheRun) {
  const auto run_with = [&](Method method, std::optional<double> alpha, std::optional<double> beta) {
    return [=, this] { sample(model, {.method = method, .seed = 1, .alpha = alpha, .beta = beta}); };
  };
  EXPECT_THAT(run_with(Method::published, {}, 0.8), fails_with("times 'beta'"));
  EXPECT_THAT(run_with(Method::sphmc, 0.5, {}), fails_with("times 'alpha'"));
  EXPECT_THAT(run_with(Method::sphmc, 1e-6, 1), fails_with("past the limit"));
  EXPECT_THAT(run_with(Method::published, 1e-9, 1), fails_with("past the limit"));
}

TEST_F(Methods, NonConvexityIsNamed) {
  const Density double_well = score_model(2, [](double x) { return x - 1.5 * std::tanh(x); });
  options = {.method = Method::published, .draws = 100, .seed = 1};
  EXPECT_THAT(sample(double_well, options).run.warnings, Contains(HasSubstr("not convex")));
  options.alpha = 0.1;
  EXPECT_THAT([&] { sample(double_well, options); }, fails_with("not convex"));
}

TEST_F(Methods, AnImproperScoreModelStops) {
  options.method = Method::published;
  const Density slope = score_model(2, [](double x) { return 1 / (1 + std::exp(-x)); });
  EXPECT_THAT([&] { sample(slope, options); }, fails_with("improper"));
}

TEST_F(Methods, DrawsDoNotDependOnThreads) {
  const Density score = score_model(5, log_cosh_marginal().slope);
  for (const Method method : {Method::published, Method::sphmc}) {
    options = {.method = method, .chains = 3, .draws = 5, .threads = 1, .seed = 4};
    const std::vector<Vector> alone = points_of(sample(score, options), 1);
    options.threads = 3;
    EXPECT_TRUE(points_of(sample(score, options), 1) == alone);
  }
}

/// The target's factors, sheared, stretched over six orders of magnitude, moved far away and left without
/// values.
TEST_F(Methods, ScoreModelsAreSampledWhateverTheirScales) {
  Eigen::Matrix3d unmix;
  unmix << 1e3, 0, 0, 5e3, 1, 0, 0, 10, 1e-3;
  const Eigen::Vector3d shift(0.5, 300, -2e4);
  for (const Marginal& marginal : {log_cosh_marginal(), log_gamma_marginal()}) {
    const Density score = Density::from_score(3, [&](std::span<const double> x, std::span<double> gradient) {
      view(gradient) = -unmix.transpose() * (unmix * (view(x) - shift)).unaryExpr(std::cref(marginal.slope));
    });
    EXPECT_THAT([&] { sample(score, {}); }, fails_with<InputError>("'published'"));
    options.method = Method::published;
    options.init = {R"({"x": [0.49, 340, -4e5]})"};
    const Fit fit = sample(score, options);
    EXPECT_FALSE(fit.run.has_log_density);
    for (const int power : {1, 2}) {
      Mean moment;
      for (const Vector& x : points_of(fit, 5)) moment.add((unmix * (x - shift)).array().pow(power).mean());
      EXPECT_LT(moment.z(marginal.expectation([&](double x) { return std::pow(x, power); })), z_limit);
    }
  }
}

TEST(Review, WarnsOfCountsThatAreTooHighForEpsilon) {
  RunRecord run{.counts = {{"clips", 5}, {"estimates", 1000}, {"caps", 20}, {"candidates", 1000}}};
  review_approximation(0.05, run);
  EXPECT_THAT(run.warnings, IsEmpty());
  review_approximation(0.001, run);
  EXPECT_THAT(run.warnings,
              ::testing::ElementsAre(HasSubstr("5 of 1000 estimates"), HasSubstr("20 of 1000 bounce")));
}

}  // namespace
}  // namespace halfturn::testing
