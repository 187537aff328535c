// Real Stan programs, from their gradients to their draws.
#include <cmath>

#include "halfturn/gradient_check.hpp"
#include "halfturn/sample.hpp"
#include "stan/program.hpp"
#include "support/checks.hpp"
#include "support/refusal.hpp"

namespace halfturn::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsNan;

/// The error of a column's mean, judged by the spread of the chains' means.
double column_z(const Draws& draws, std::size_t column, double expected) {
  Mean mean;
  for (std::size_t chain = 0; chain < draws.chains(); ++chain) {
    double sum = 0;
    for (std::size_t draw = 0; draw < draws.length(); ++draw) sum += draws.value(column, chain, draw);
    mean.add(sum / draws.length());
  }
  return std::abs(mean.z(expected));
}

const Options many_chains{.chains = 64, .draws = 200, .seed = 1};

TEST_F(StanTest, DrawsAllThreeBlocksOfAConjugateModel) {
  const auto model = load(R"(
    data { array[3] int y; }
    parameters { simplex[3] p; }
    transformed parameters { real odds = p[1] / p[3]; }
    model { y ~ multinomial(p); }
    generated quantities { int next = binomial_rng(10, p[1]); })",
                          {R"({"y": [1, 0, 6]})"});
  const Draws draws = sample(*model, many_chains).draws;
  std::string names;
  for (const Column& column : draws.columns()) names += column.name + " ";
  EXPECT_EQ(names, "p.1 p.2 p.3 odds next ");
  const std::array expected = {0.2, 0.1, 0.7, 2.0 / 6, 2.0};
  for (std::size_t i = 0; i < expected.size(); ++i) EXPECT_LT(column_z(draws, i, expected[i]), z_limit) << i;
  // Without the Jacobian, the mean of p[1] would be 1/7.
  EXPECT_GT(column_z(draws, 0, 1.0 / 7), z_fault);
}

// The solver and the Cholesky factor use Stan's autodiff tape, of which each thread needs its own.
TEST_F(StanTest, GivesTheSameDrawsOnAnyNumberOfThreads) {
  const auto model = load(R"(
    functions { vector decay(real t, vector y, real rate) { return -rate * y; } }
    parameters { real<lower=0.1, upper=3> rate; cov_matrix[2] S; }
    model {
      0.5 ~ normal(ode_rk45(decay, [1]', 0, {1}, rate)[1, 1], 0.2);
      S ~ wishart(8, identity_matrix(2));
    }
    generated quantities { vector[2] z = multi_normal_rng([0, 0]', S); })");
  ASSERT_TRUE(model->traits().concurrent);
  const Draws one = sample(*model, {.chains = 6, .draws = 100, .threads = 1, .seed = 3}).draws;
  const Draws six = sample(*model, {.chains = 6, .draws = 100, .threads = 6, .seed = 3}).draws;
  for (std::size_t chain = 0; chain < one.chains(); ++chain) {
    for (std::size_t draw = 0; draw < one.length(); ++draw) {
      ASSERT_TRUE(std::ranges::equal(one.row(chain, draw), six.row(chain, draw))) << chain << " " << draw;
    }
  }
  EXPECT_NE(one.value(5, 0, 0), one.value(5, 1, 0));
}

TEST_F(StanTest, HasTheGradientOfItsDensity) {
  const auto model = load(R"(
    parameters { ordered[3] c; cholesky_factor_corr[3] L; real<lower=0> nu; }
    model {
      L ~ lkj_corr_cholesky(2);
      c ~ multi_normal_cholesky(zeros_vector(3), L);
      for (k in 1:4) k ~ ordered_logistic(nu, c);
      nu ~ gamma(2, 1);
    })");
  const GradientCheck check = check_gradient(*model, {.radius = 1});
  EXPECT_TRUE(check.passed()) << check.message();
}

TEST_F(StanTest, RejectCutsTheDensity) {
  const auto model =
      load(R"(parameters { real a; } model { if (a < 0) reject("negative"); a ~ std_normal(); })");
  EXPECT_LT(column_z(sample(*model, many_chains).draws, 0, std::sqrt(2 / std::numbers::pi)), z_limit);
}

TEST_F(StanTest, QuotesAModelThatRejectsEveryStart) {
  const auto model = load(R"(parameters { real a; } model { if (a < 1e9) reject("a is only ", a); })");
  EXPECT_THAT([&] { sample(*model); }, throws<SamplingError>("a is only "));
}

TEST_F(StanTest, StopsAtAnErrorThatIsNoDomainError) {
  for (const auto& [statement, message] : {std::pair("target += a[a[1] > 5 ? 3 : 2];", "index"),
                                           std::pair("if (a[1] > 5) a ~ normal([1, 2, 3]', 1);", "size")}) {
    const std::string source =
        std::string("parameters { vector[2] a; } model { a ~ normal(5, 1);") + statement + "}";
    EXPECT_THAT([&] { sample(*load(source, {.engine = StanEngine::stanli}), {.seed = 1}); },
                ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr(message)));
  }
}

TEST_F(StanTest, RejectsWhateverTheMessageOfRejectSays) {
  for (const std::string arguments :
       {R"("heat index out of range: ", a)", R"(a, " and ", [a, 1], " must match in size")", "a"}) {
    const auto model =
        load("parameters { real a; } model { if (a < 0) reject(" + arguments + "); a ~ std_normal(); }");
    EXPECT_LT(column_z(sample(*model, many_chains).draws, 0, std::sqrt(2 / std::numbers::pi)), z_limit)
        << arguments;
  }
}

TEST_F(StanTest, RejectsOnEachKindOfDomainError) {
  for (const std::string block :
       {"model { 1 ~ normal(0, a); }", "transformed parameters { real<lower=0> b = a; }",
        "transformed parameters { simplex[2] s = [a, 1]'; }",
        "transformed parameters { ordered[2] s = [0, a]'; }",
        "transformed parameters { cov_matrix[2] s = [[a, 0], [0, 1]]; }",
        "transformed parameters { cov_matrix[2] s = [[9, a], [0, 9]]; }",
        "transformed parameters { corr_matrix[2] s = [[a, 0], [0, 1]]; }",
        "transformed parameters { cholesky_factor_cov[2] s = [[1, a], [0, 1]]; }",
        "transformed parameters { sum_to_zero_vector[2] s = [a, 0]'; }",
        "transformed parameters { unit_vector[2] s = [a, 1]'; }",
        "model { target += sum(cholesky_decompose([[a, 0], [0, 1]])); }",
        "model { [0, 0]' ~ multi_normal([0, 0]', [[a, 0], [0, 1]]); }", "model { 1 ~ categorical([a, 1]'); }",
        "model { target += sum(inverse_spd([[a, 0], [0, 1]])); }", "model { target += log1m(1 - a); }"}) {
    const auto model = load("parameters { real a; }" + block);
    const double x = -1;
    double log_density = 0;
    model->make_evaluator(serial_executor())
        ->evaluate({.size = 1, .positions = {&x, 1}, .log_densities = {&log_density, 1}});
    EXPECT_FALSE(std::isfinite(log_density)) << block;
  }
}

TEST_F(StanTest, DrawsIndependentQuantitiesFromConsecutiveSeeds) {
  const auto model =
      load("generated quantities { real first = std_normal_rng(); real second = std_normal_rng(); }");
  const auto evaluator = model->make_evaluator(serial_executor());
  std::array<Mean, 4> moments;
  std::array<double, 2> previous{};
  for (std::uint64_t seed = 1; seed <= 20000; ++seed) {
    const double x = 0;
    std::array<double, 2> values{};
    evaluator->report({&x, 1}, {&seed, 1}, values);
    moments[0].add(values[0]);
    moments[1].add(values[0] * values[0] - 1);
    moments[2].add(values[0] * values[1]);
    moments[3].add(values[0] * std::exchange(previous, values)[0]);
  }
  for (const Mean& moment : moments) EXPECT_LT(std::abs(moment.z(0)), z_limit);
}

TEST_F(StanTest, KeepsTheParametersWhereGeneratedQuantitiesFail) {
  const auto model = load(R"(
    parameters { real a; }
    // Some generated quantities follow.
    transformed parameters { real b = 2 * a; }
    generated quantities { real g = normal_rng(0, a); })");
  ::testing::internal::CaptureStderr();
  EXPECT_THAT(row(*model, {-1}), ElementsAre(-1, -2, IsNan()));
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("Scale parameter is -1"));
  EXPECT_THAT(row(*model, {1}), ElementsAre(1, 2, ::testing::Not(IsNan())));
}

TEST_F(StanTest, SeedsWhatAnIncludedFileDraws) {
  write("noise.stan", "real g = std_normal_rng();");
  const auto model = load("generated quantities {\n#include noise.stan\n}");
  EXPECT_NE(row(*model, {0}, 1), row(*model, {0}, 2));
}

TEST_F(StanTest, SimulatesWithoutParameters) {
  const auto model = load("generated quantities { real g = exponential_rng(0.5); }");
  EXPECT_LT(column_z(sample(*model, many_chains).draws, 0, 2), z_limit);
}

TEST_F(StanTest, SeedsTransformedDataOnceAndGeneratedQuantitiesByDraw) {
  constexpr std::string_view source = R"(
    transformed data { real once = std_normal_rng(); }
    generated quantities { real fixed = once; real fresh = std_normal_rng(); })";
  const auto first = row(*load(source, {.seed = 1}), {0}, 5);
  EXPECT_EQ(row(*load(source, {.seed = 1}), {0}, 5), first);
  EXPECT_THAT(row(*load(source, {.seed = 1}), {0}, 6), ElementsAre(first[0], ::testing::Ne(first[1])));
  EXPECT_THAT(row(*load(source, {.seed = 2}), {0}, 5), ElementsAre(::testing::Ne(first[0]), first[1]));
}

}  // namespace
}  // namespace halfturn::testing
