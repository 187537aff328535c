// Rows events on posteriors of a few rows, whose truth is known by quadrature, and on tall tables.
#include "kernel/rows.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>
#include <numeric>

#include "base/linear_algebra.hpp"
#include "halfturn/abilities.hpp"
#include "halfturn/sample.hpp"
#include "halfturn/summary.hpp"
#include "kernel/pbps.hpp"
#include "model/regression/remainders.hpp"
#include "support/checks.hpp"
#include "support/refusal.hpp"
#include "support/regressions.hpp"
#include "support/targets.hpp"

namespace halfturn::testing {
namespace {

constexpr std::size_t chains = 20000;

Vector gradient_of_potential(const Model& model, const Vector& position) {
  const Results results = evaluate(model, position.span());
  return -view(std::span(results.gradients));
}

/// A regression expanded at a point that is off its mode by `miss` standard deviations in each coordinate.
struct Expanded {
  Expanded(const Problem& problem, double miss) : model(problem.model()) {
    const auto size = static_cast<Index>(model->dimension());
    Vector point(size);
    model->ability<HasGuess>()->guess(point.span());
    Matrix hessian(size, size);
    for (int step = 0; step <= 40; ++step) {
      model->ability<HasHessian>()->hessian(point.span(), span_of(hessian), serial_executor());
      reference = dense_reference(point, hessian);
      g0 = whitened_gradient(Eigen::VectorXd::Zero(size));
      point = reference->to_model(Eigen::VectorXd::Constant(size, step == 39 ? miss : 0) - g0 / 2);
    }
    const Matrix factor = reference->map_columns(&Reference::apply, Matrix::Identity(size, size));
    terms =
        model->ability<HasRows>()->expand(Vector(reference->center()).span(), factor, 3, serial_executor());
  }

  Vector whitened_gradient(const Vector& x) const {
    Vector result(x.size());
    reference->apply_transpose(gradient_of_potential(*model, reference->to_model(x)).span(), result.span());
    return result;
  }

  std::unique_ptr<Model> model;
  SharedReference reference;
  Vector g0;
  std::shared_ptr<const RowTerms> terms;
};

/// A posterior of two coefficients on a fine grid, in whitened coordinates.
class Small : public Expanded {
 public:
  Small(std::string_view csv, RegressionOptions options, double miss = 0)
      : Expanded({parse_table(csv), std::move(options)}, miss),
        evaluator_(model->make_evaluator(serial_executor())) {
    for (std::size_t cell = 0; cell < side * side; ++cell)
      masses_.push_back(log_density(middle(cell).span(), {}));
    const double top = std::ranges::max(masses_);
    for (double& mass : masses_) mass = std::exp(mass - top);
    cumulative_.resize(masses_.size());
    std::partial_sum(masses_.begin(), masses_.end(), cumulative_.begin());
  }

  Density whitened() const {
    return {2, [this](std::span<const double> x, std::span<double> gradient) {
              return log_density(x, gradient);
            }};
  }

  Vector draw(Random& random) const {
    const auto cell = std::ranges::lower_bound(cumulative_, random.uniform() * cumulative_.back());
    Vector x = middle(cell - cumulative_.begin());
    for (double& coordinate : x) coordinate += spacing * random.uniform(-0.5, 0.5);
    return x;
  }

  template <class Function>
  double expectation(Function function) const {
    double total = 0;
    for (std::size_t cell = 0; cell < masses_.size(); ++cell)
      total += masses_[cell] > 1e-14 ? masses_[cell] * function(middle(cell)) : 0;
    return total / cumulative_.back();
  }

  /// The largest error among moments and tail shares of independent points, in standard errors.
  double law_z(const std::vector<Vector>& points) const {
    using Feature = double (*)(double, double);
    double worst = 0;
    for (const Feature feature : std::initializer_list<Feature>{
             [](double a, double) { return a; }, [](double a, double) { return a * a; },
             [](double a, double b) { return a * b; }, [](double a, double) { return a > 1.5 ? 1.0 : 0; },
             [](double a, double) { return a < -0.5 ? 1.0 : 0; }}) {
      for (const Index k : {0, 1}) {
        Mean mean;
        for (const Vector& x : points) mean.add(feature(x[k], x[1 - k]));
        worst =
            std::max(worst, mean.z(expectation([&](const Vector& x) { return feature(x[k], x[1 - k]); })));
      }
    }
    return worst;
  }

  RowSettings settings(double budget) const {
    return {terms, std::make_shared<RowClocks>(terms->classes(), 14), {.rows = 10}, budget, 2};
  }

  Moves run(std::shared_ptr<const Bounces> bounces, int steps = 4) const {
    const PbpsKernel kernel({.remainder = {g0}, .bounces = std::move(bounces)});
    return run_chains(
        whitened(), [&](Random& random) { return draw(random); },
        [&](Chain& chain) -> Task<> { co_await kernel.step(chain); }, chains, steps);
  }

 private:
  static constexpr std::size_t side = 480;
  static constexpr double spacing = 0.05;

  static Vector middle(std::size_t cell) {
    const std::size_t line = cell / side;
    return spacing * (Eigen::Array2d(line, cell % side) - (side - 1) / 2.0);
  }

  double log_density(std::span<const double> x, std::span<double> gradient) const {
    double value = 0;
    Vector slopes(gradient.size());
    evaluator_->evaluate({1, reference->to_model(view(x)).span(), {&value, 1}, slopes.span()});
    if (!gradient.empty()) reference->apply_transpose(slopes.span(), gradient);
    return value;
  }

  std::unique_ptr<Evaluator> evaluator_;
  std::vector<double> masses_;
  std::vector<double> cumulative_;
};

constexpr std::string_view ten_rows =
    "y,x,far,w\n0,-1.5,-1,1\n0,-1,-0.6,2\n0,-0.7,-0.4,1\n0,-0.3,0,1\n0,0,0.1,0.5\n1,0.2,0.2,1\n0,0.4,0.3,1\n"
    "0,0.6,0.5,1\n0,1.1,0.9,1\n1,1.6,12,1\n";
constexpr std::string_view zero_level =
    "y,g,e\n2,a,0\n0,a,0.2\n3,a,0\n1,a,-0.3\n4,a,0.5\n0,b,0\n0,b,0.1\n0,b,0\n0,b,-0.2\n0,b,0\n";

const Small& skewed() {
  static const Small posterior(ten_rows, {.formula = "y ~ x", .family = "bernoulli", .weights = "w"}, 0.4);
  return posterior;
}

const Small& all_zero() {
  static const Small posterior(zero_level, {.formula = "y ~ g + offset(e)", .family = "poisson"});
  return posterior;
}

/// Returns the share of half-turns that the guard took.
double expect_exact(const Small& posterior, double budget) {
  const Moves moves = posterior.run(std::make_shared<RowBounces>(posterior.settings(budget)));
  EXPECT_LT(posterior.law_z(moves.after), z_limit);
  EXPECT_LT(exchange_z(moves.before, moves.after), z_limit);
  EXPECT_GT(moves.moved(), 0.8);
  EXPECT_GT(moves.counts.bounces, chains / 10);
  EXPECT_EQ(moves.counts.violations, 0);
  EXPECT_LT(moves.counts.candidates, 4 * chains * budget);

  const auto laplace = [&](Random& random) -> Vector { return standard_normal(2, random) - posterior.g0; };
  const auto stay = [](Chain&) -> Task<> { co_return; };
  EXPECT_GT(posterior.law_z(run_chains(posterior.whitened(), laplace, stay, chains, 0).after), z_fault);
  return static_cast<double>(moves.counts.caps) / (4 * chains);
}

TEST(RowEvents, KeepASkewedLogitPosteriorFromAPointOffItsMode) {
  EXPECT_LT(expect_exact(skewed(), 1e4), 0.01);
}

TEST(RowEvents, KeepThePosteriorWithARowOfHighLeverage) {
  EXPECT_LT(expect_exact({ten_rows, {.formula = "y ~ far", .family = "bernoulli"}}, 3e3), 0.2);
}

TEST(RowEvents, KeepAProbitPosteriorUnderAHeavyTailedPrior) {
  const RegressionOptions options{
      .formula = "y ~ x", .family = "bernoulli", .link = "probit", .priors = {"x=cauchy(0,1)"}};
  EXPECT_LT(expect_exact({ten_rows, options}, 1e4), 0.01);
}

TEST(RowEvents, KeepThePosteriorWhereTheGuardActsOften) {
  for (const double guarded : {expect_exact(skewed(), 40), expect_exact(all_zero(), 300)}) {
    EXPECT_GT(guarded, 0.1);
    EXPECT_LT(guarded, 0.9);
  }
}

/// Terms whose slopes are multiplied by one number, and whose bounds by another.
class Distorted : public RowTerms {
 public:
  Distorted(const RowTerms& terms, double slope, double size)
      : terms_(terms), slope_(slope), classes_(terms.classes().begin(), terms.classes().end()) {
    for (TermClass& each : classes_) each.size *= size;
  }
  std::span<const TermClass> classes() const override { return classes_; }
  Vector aim(const Vector& c, const Vector& u, const Vector& p) const override { return terms_.aim(c, u, p); }
  void touch(const Vector& aimed, std::span<Touch> touches) const override { terms_.touch(aimed, touches); }
  double slope(const Touch& touch, double delta) const override {
    return slope_ * terms_.slope(touch, delta);
  }
  Vector direction(const Touch& touch) const override { return terms_.direction(touch); }
  Subsample largest(double share) const override { return terms_.largest(share); }

 private:
  const RowTerms& terms_;
  double slope_;
  std::vector<TermClass> classes_;
};

TEST(RowEvents, AWrongSignAWrongRateAndABoundTooLowAreCaught) {
  for (const auto& [slope, size] : {std::pair{-1.0, 1.0}, {0.5, 1.0}, {1.0, 0.02}}) {
    RowSettings settings = skewed().settings(1e4);
    settings.terms = std::make_shared<Distorted>(*skewed().terms, slope, size);
    settings.clocks = std::make_shared<RowClocks>(settings.terms->classes(), 14);
    const Moves moves = skewed().run(std::make_shared<RowBounces>(settings));
    EXPECT_GT(skewed().law_z(moves.after), z_fault) << slope;
    RunRecord record;
    moves.counts.record(record.counts);
    RowBounces(settings).review(record);
    EXPECT_EQ(record.exact, size == 1);
    EXPECT_EQ(record.warnings.empty(), size == 1);
  }
}

enum class Guard { radius, count, extent };

/// Stays put, the coarsest reversible move, where its guard acts; or drops the bounces past a count.
class Guarded : public RowBounces {
 public:
  explicit Guarded(Guard guard) : RowBounces(skewed().settings(1e4)), guard_(guard) {}

  Task<Info> half_turn(Chain& chain, Arc& arc, const Remainder& remainder) const override {
    if (guard_ == Guard::radius && extent_for_ever(arc).position > 2.2) co_return Info{};
    if (guard_ == Guard::extent && extent_until_bounce(arc).position > 2) co_return Info{};
    const Vector unbounced = 2 * arc.center - chain.state.x;
    const std::uint64_t before = chain.counts.candidates;
    co_await RowBounces::half_turn(chain, arc, remainder);
    if (guard_ == Guard::count && chain.counts.candidates - before > 25) chain.state.x = unbounced;
    co_return Info{};
  }

 private:
  Guard guard_;
};

TEST(RowEvents, ACapOnTheCandidatesAndAGuardOnTheTighterExtentAreCaught) {
  const auto error = [](Guard guard) {
    const Moves moves = skewed().run(std::make_shared<Guarded>(guard), guard == Guard::count ? 4 : 25);
    return std::max(skewed().law_z(moves.after), exchange_z(moves.before, moves.after));
  };
  EXPECT_LT(error(Guard::radius), z_limit);
  EXPECT_GT(error(Guard::count), z_fault);
  EXPECT_GT(error(Guard::extent), z_fault);
}

TEST(RowEvents, ConserveTheRadiusAndStayWithinTheirExtents) {
  const RowBounces bounces(skewed().settings(1e4));
  Chain chain(0, 1);
  for (int trial = 0; trial < 300; ++trial) {
    Arc arc(standard_normal(2, chain.random), 0.7, standard_normal(2, chain.random),
            standard_normal(2, chain.random));
    const double radius = arc.radius();
    const Extent near = extent_until_bounce(arc);
    EXPECT_LE(near.position, extent_for_ever(arc).position);
    for (int step = 0; step < 40; ++step) {
      arc.flow(0.1);
      EXPECT_LE(arc.momentum.norm(), near.momentum + 1e-12);
      EXPECT_LE(arc.position().norm(), near.position + 1e-12);
    }
    for (double time = std::numbers::pi; time > 0;) time = bounces.advance(chain, arc, time);
    EXPECT_NEAR(arc.radius(), radius, 1e-12);
  }
  EXPECT_GT(chain.counts.bounces, 50);
}

TEST(RowTerms, AddUpToTheGradientAndObeyTheirBounds) {
  for (const std::string family : {"bernoulli", "binomial", "probit", "poisson"}) {
    Problem problem =
        generate(family, {.rows = 700, .terms = "x0 + rare + whole + f * x1 + offset(e)", .weighted = true});
    problem.options.priors = {"x0=student_t(3,0,1)"};
    const Expanded expanded(problem, 0.3);
    Random random(3);
    const Vector x = 2 * standard_normal(expanded.g0.size(), random);
    const Vector aimed = expanded.terms->aim(x, x, x);
    Vector total = x + expanded.g0;
    for (const TermClass& terms : expanded.terms->classes()) {
      for (std::uint32_t term = terms.first; term < terms.first + terms.count; ++term) {
        Touch touch{.term = term};
        expanded.terms->touch(aimed, {&touch, 1});
        const Vector z = expanded.terms->direction(touch);
        total += expanded.terms->slope(touch, touch.center) * z;
        ASSERT_LE(touch.steepness * std::pow(z.norm(), 3), terms.size);
        for (const double delta : {-6 * z.norm(), -z.norm(), 0.1 * z.norm(), 6 * z.norm()}) {
          ASSERT_LE(std::abs(expanded.terms->slope(touch, delta)),
                    touch.steepness * delta * delta * swell(terms.growth * std::abs(delta) / z.norm()));
        }
      }
    }
    EXPECT_LT((total - expanded.whitened_gradient(x)).norm(), 1e-8) << family;
  }
}

TEST(RowTerms, TheProbitBoundHoldsAlongTheLine) {
  const auto probit = regression::row_remainder(regression::choose_family("bernoulli", "probit"));
  double largest = 0;
  for (int step = -6000; step <= 6000; ++step)
    largest = std::max(largest, std::abs(probit->slope(step * 0.01, 0.01, 1)) * 2e4);
  EXPECT_NEAR(largest, 0.2957, 1e-3);
  EXPECT_LT(largest, probit->third);
}

TEST(ClockTables, DrawEachTermInProportionToItsBound) {
  const std::vector<TermClass> classes{{0, 3, 1, 0}, {3, 1, 0.1, 0}, {4, 2, 2, 0.5}, {6, 1, 0.5, 1}};
  const ClockTable table(classes, 2);
  Random random(1);
  std::array<Mean, 7> shares;
  for (int draw = 0; draw < 100000; ++draw) {
    const std::uint32_t drawn = table.draw(random).term;
    for (std::size_t term = 0; term < shares.size(); ++term) shares[term].add(term == drawn ? 1 : 0);
  }
  for (const TermClass& terms : classes) {
    for (const Mean& share : std::span(shares).subspan(terms.first, terms.count))
      EXPECT_LT(share.z(terms.size * swell(2 * terms.growth) / table.total()), z_limit);
  }
}

TEST(RowRuns, AnAllZeroPoissonLevelNeitherHangsNorBiases) {
  const Fit fit = sample(*all_zero().model, {.events = Events::rows, .draws = 2000, .threads = 1, .seed = 1});
  EXPECT_GT(fit.run.counts.at("adjusted_turns"), 0);
  EXPECT_GT(fit.run.counts.at("candidates"), 0);
  const Summary summary = summarize(fit);
  for (const std::size_t k : {0, 1}) {
    const auto parameter = [&](const Vector& x) {
      return report(*all_zero().model, all_zero().reference->to_model(x).span())[k];
    };
    const double mean = all_zero().expectation(parameter);
    const double variance =
        all_zero().expectation([&](const Vector& x) { return std::pow(parameter(x) - mean, 2); });
    EXPECT_NEAR(summary.columns[k].mean, mean, z_limit * summary.columns[k].mcse_mean);
    EXPECT_NEAR(summary.columns[k].sd, std::sqrt(variance), z_limit * summary.columns[k].mcse_sd);
    EXPECT_GT(summary.columns[k].ess_bulk, 1000);
  }
}

TEST(RowRuns, AreChosenOnTallTablesAndTouchFewerRowsAsTheyGrow) {
  double touched = INFINITY;
  for (const std::size_t rows : {10'000, 160'000}) {
    const Problem problem = generate("bernoulli", {.rows = rows, .continuous = 5, .terms = "."});
    const Fit fit = sample(*problem.model(), {.draws = 250, .threads = 1, .seed = 1});
    EXPECT_EQ(fit.run.events, Events::rows);
    EXPECT_TRUE(fit.run.exact);
    EXPECT_FALSE(fit.run.has_log_density);
    EXPECT_EQ(fit.draws.statistic(Statistic::log_density, 0, 7), 0);
    const double candidates = fit.run.counts.at("candidates");
    EXPECT_NEAR(fit.run.gradients.sampling * rows, candidates, 1e-6 * candidates);
    EXPECT_LT(candidates, touched / 2);
    EXPECT_LT(fit.run.gradients.warmup, 20);
    touched = candidates;

    const Fit twin = sample(*problem.model(), {.draws = 250, .threads = 3, .seed = 1});
    EXPECT_TRUE(std::ranges::equal(fit.draws.row(3, 249), twin.draws.row(3, 249)));
  }
}

TEST(RowRuns, AreNotChosenWhereOneLevelMakesTheBoundExplode) {
  Problem problem = generate("poisson", {.rows = 20'000, .terms = "."});
  std::vector<double> level(20'000);
  for (std::size_t row = 0; row < 5; ++row) {
    level[row] = 1;
    problem.table.columns[0].values[row] = 0;
  }
  const Options options{.draws = 5, .warmup = 40, .threads = 1, .seed = 1};
  EXPECT_EQ(sample(*problem.model(), options).run.events, Events::rows);
  problem.table.columns.push_back(TableColumn::numeric("level", level));
  EXPECT_NE(sample(*problem.model(), options).run.events, Events::rows);
}

TEST(RowRuns, DoNotTrustAHessianThatRoundingHasSpoilt) {
  Problem problem = generate("bernoulli", {.rows = 20'000, .terms = "x0 + I(2 * x0)"});
  const Options options{.draws = 5, .warmup = 40, .threads = 1, .seed = 1};
  EXPECT_EQ(sample(*problem.model(), options).run.events, Events::rows);
  problem.options.prior_scale = 1e4;
  EXPECT_NE(sample(*problem.model(), options).run.events, Events::rows);
  EXPECT_THAT([&] { sample(*problem.model(), {.events = Events::rows}); },
              throws<SamplingError>("collinear"));
}

TEST(RowRuns, AreRefusedForOtherModels) {
  for (const std::string family : {"negbinomial", "gamma", "student_t", "gaussian"}) {
    EXPECT_THAT(
        refusal([&] { sample(*generate(family, {.terms = "x0"}).model(), {.events = Events::rows}); }),
        mentions("bernoulli, binomial or poisson", "'adjusted'"));
  }
}

}  // namespace
}  // namespace halfturn::testing
