// What users are told: refusals, notes, priors and labels.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "halfturn/error.hpp"
#include "support/regressions.hpp"

namespace halfturn::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::unique_ptr<Model> fit(std::string_view csv, const RegressionOptions& options) {
  return make_regression(parse_table(csv), options, serial_executor());
}

std::vector<Message> notes(std::string_view csv, const RegressionOptions& options) {
  return fit(csv, options)->describe().notes;
}

std::string refusal(std::string_view csv, const RegressionOptions& options) {
  try {
    fit(csv, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

constexpr std::string_view small = "y,x,z\n0,1,5\n1,2,3\n0,3,4\n1,4,9\n1,1,2\n0,4,1\n";

TEST(Response, OutsideItsSupportIsRefusedByRowAndColumn) {
  EXPECT_THAT(refusal("n,x\n1,NA\n2,1\n1.5,2\n", {"n ~ x", "poisson"}),
              HasSubstr("row 3, the response 'n' is 1.5"));
  EXPECT_THAT(refusal("n,x\n-1,0\n2,1\n", {"n ~ x", "negbinomial"}),
              HasSubstr("row 1, the response 'n' is -1"));
  EXPECT_THAT(refusal("t,x\n1,0\n0,1\n", {"t ~ x", "gamma"}), HasSubstr("row 2, the response 't' is 0"));
  EXPECT_THAT(refusal("y,x\n1,0\n2,1\n", {"y ~ x", "bernoulli"}), HasSubstr("row 2, the response 'y' is 2"));
  EXPECT_THAT(refusal("y,x\n1,0\n2,1\n", {"y ~ x", "binomial"}), HasSubstr("cbind"));
  EXPECT_THAT(refusal("k,n\n1,2\n3,2\n", {"cbind(k, n - k) ~ 1", "binomial"}),
              AllOf(HasSubstr("row 2"), HasSubstr("failure count of -1")));
  EXPECT_THAT(refusal("k,n\n1,2\n1,3\n", {"cbind(k, n - k) ~ 1", "poisson"}), HasSubstr("binomial"));
  EXPECT_THAT(refusal("y,x\na,0\nb,1\nc,2\n", {"y ~ x", "bernoulli"}), HasSubstr("3 levels"));
  EXPECT_THAT(refusal("y,x\na,0\nb,1\n", {"y ~ x"}), HasSubstr("bernoulli"));
}

TEST(Response, WithNothingLeftToModelIsRefused) {
  EXPECT_THAT(refusal("y,x\n2,0\n2,1\n", {"y ~ x"}), HasSubstr("every row"));
  EXPECT_THAT(refusal("y,x\n1.1,0\n3.1,1\n5.1,2\n9.1,4\n", {"y ~ x"}), HasSubstr("exactly"));
  EXPECT_THAT(refusal("y,w\n1,0\n0,0\n", {.formula = "y ~ 1", .family = "poisson", .weights = "w"}),
              HasSubstr("weight"));
}

TEST(Response, MayBeAShareWithTrialsAsWeights) {
  constexpr std::string_view csv = "k,n,p,x\n1,4,0.25,0\n3,5,0.6,1\n0,2,0,2\n";
  const std::vector<double> position{0.3, -0.2};
  EXPECT_DOUBLE_EQ(
      evaluate(*fit(csv, {.formula = "p ~ x", .family = "binomial", .weights = "n"}), position).values[0],
      evaluate(*fit(csv, {"cbind(k, n - k) ~ x", "binomial"}), position).values[0]);
}

TEST(Options, AreRefusedWithTheValidOnes) {
  EXPECT_THAT(refusal(small, {"y ~ x", "logistic"}), HasSubstr("bernoulli"));
  EXPECT_THAT(refusal(small, {"y ~ x", "poisson", "probit"}), HasSubstr("Use log"));
  EXPECT_THAT(refusal(small, {.formula = "y ~ x", .prior_scale = 0}), HasSubstr("positive"));
  const auto prior = [](std::string text) {
    return refusal(small, {.formula = "y ~ x", .priors = {std::move(text)}});
  };
  EXPECT_THAT(prior("q=normal(0,1)"), AllOf(HasSubstr("'q'"), HasSubstr("'(Intercept)', 'x', 'sigma'")));
  EXPECT_THAT(prior("normal(0,1)"), HasSubstr("names no parameter"));
  EXPECT_THAT(prior("x=laplace(0,1)"), HasSubstr("student_t"));
  for (const char* text : {"x=normal(1)", "x=normal()", "x=normal(0,)", "x=normal(0,nan)"})
    EXPECT_THAT(prior(text), HasSubstr("normal(location, scale)"));
  EXPECT_THAT(prior("x="), HasSubstr("not understood"));
  EXPECT_THAT(prior("x=normal(0,-1)"), HasSubstr("must be positive"));
  EXPECT_THAT(prior("x=exponential(1)"), HasSubstr("positive parameters"));
  EXPECT_THAT(prior("x=normal(0,1e300)"), HasSubstr("proportion"));
}

TEST(Description, PrintsPriorsAndLabels) {
  const auto model = fit("y,x\n1,0\n3,4\n5,2\n", {.formula = "y ~ x", .family = "student_t"});
  EXPECT_THAT(model->describe().priors,
              ElementsAre("(Intercept) ~ normal(3, 5), at centred predictors", "x ~ normal(0, 2.5)",
                          "sigma ~ exponential(0.5)", "nu ~ gamma(2, 0.1)"));
  EXPECT_EQ(model->columns()[1].name, "b.2");
  EXPECT_EQ(model->columns()[1].label, "x");
  EXPECT_THAT(model->describe().json,
              AllOf(HasSubstr(R"("formula":"y ~ x")"), HasSubstr(R"("column_scales":[2.0])")));
  EXPECT_THROW(model->unconstrain(R"({"sigma": 0})"), InputError);
  EXPECT_THROW(model->unconstrain(R"({"slope": 0})"), InputError);
}

TEST(Notes, NameTheColumnsThatTheDataCannotDecide) {
  EXPECT_THAT(notes(small, {"y ~ x + z", "bernoulli"}), IsEmpty());
  EXPECT_THAT(notes(small, {"y ~ x + z + I(2 * x)", "poisson"}),
              ElementsAre(HasSubstr("'I(2 * x)' is collinear with 'x'.")));
  EXPECT_THAT(notes("y,c,x\n1,7,0\n2,7,1\n4,7,1\n0,7,2\n", {"y ~ c + x"}),
              ElementsAre(HasSubstr("Constant in every row: 'c'")));
  EXPECT_THAT(notes("y,a,b,c\n1,7,0,2\n2,3,1,5\n", {"y ~ ."}), Contains(HasSubstr("more columns than rows")));
  EXPECT_THAT(notes("y,x\nno,0\nyes,1\nno,2\n", {"y ~ x", "bernoulli"}),
              ElementsAre(HasSubstr("'yes' as 1")));
}

TEST(Notes, TellOfSeparation) {
  EXPECT_THAT(notes("y,x\n0,0\n0,1\n1,2\n1,3\n", {"y ~ x", "bernoulli"}),
              ElementsAre(HasSubstr("Separation by 'x'")));
  EXPECT_THAT(notes("y,f\n0,a\n2,a\n0,b\n0,b\n", {"y ~ f", "poisson"}),
              ElementsAre(HasSubstr("Separation by 'fb'")));
  Problem problem = generate("bernoulli", {.terms = "x0 + x1"});
  auto& columns = problem.table.columns;
  EXPECT_THAT(problem.model()->describe().notes, IsEmpty());
  for (std::size_t i = 0; i < 300; ++i)
    columns[0].values[i] = columns[1].values[i] + 2 > columns[2].values[i] ? 1 : 0;
  EXPECT_THAT(problem.model()->describe().notes, ElementsAre(HasSubstr("complete separation")));
}

TEST(Scaling, MakesAPredictorNear20000LikeOneNearZero) {
  Problem problem = generate("poisson", {.terms = "x0"});
  const auto plain = problem.model();
  for (double& x : problem.table.columns[1].values) x = 20'000 + 10 * x;
  const auto shifted = problem.model();
  const std::vector<double> position = scatter(*plain, 1, 0.3);
  EXPECT_NEAR(evaluate(*shifted, position).values[0], evaluate(*plain, position).values[0], 1e-8);
  EXPECT_NEAR(evaluate(*shifted, position, true).gradients[1], evaluate(*plain, position).gradients[1], 0.05);
  EXPECT_NEAR(10 * report(*shifted, position)[1], report(*plain, position)[1], 1e-12);
}

}  // namespace
}  // namespace halfturn::testing
