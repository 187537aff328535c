// Programs, data and initial values: what is taken, and what is said of the rest.
#include <cmath>

#include "stan/program.hpp"
#include "support/refusal.hpp"

namespace halfturn::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsNan;
using Refusals = std::vector<std::pair<std::string, std::string>>;

constexpr std::string_view echo = R"(
  data { int N; vector[N] y; real<lower=0> s; }
  generated quantities { vector[N] copy = y; })";

TEST_F(StanTest, ShowsStancsWholeErrorUnderTheFilesName) {
  const auto compile = [&] { load("parameters { real a; }\nmodel { a ~ normal(0, b); }"); };
  EXPECT_THAT(compile, throws("program.stan', line 2"));
  EXPECT_THAT(compile, throws("model { a ~ normal(0, b); }"));
  EXPECT_THAT(compile, throws("not in scope"));
}

TEST_F(StanTest, IncludesFromTheGivenFoldersAndThenItsOwn) {
  constexpr std::string_view source = "generated quantities {\n#include value.stan\n}";
  EXPECT_THAT([&] { load(source); }, throws("Could not find include file 'value.stan'"));
  write("value.stan", "real a = 1;");
  write("shared/value.stan", "real a = 2;");
  EXPECT_EQ(row(*load(source), {0}), std::vector{1.0});
  EXPECT_EQ(row(*load(source, {.include_paths = {folder / "shared"}}), {0}), std::vector{2.0});
}

TEST_F(StanTest, ReadsSpecialNumbersWithAndWithoutQuotes) {
  const auto model = load(echo, {"\xEF\xBB\xBF"
                                 R"({"N": 5, "Inf\"NaN": 1, "s": 1,
      "y": [NaN, Infinity, -Inf, "-Infinity", 1e-3]})"
                                 "\r\n"});
  EXPECT_THAT(row(*model, {0}), ElementsAre(IsNan(), INFINITY, -INFINITY, -INFINITY, 1e-3));
}

TEST_F(StanTest, NamesWhatIsWrongWithTheData) {
  for (const auto& bad :
       Refusals{{"", "needs the variable N"},
                {R"({"N": 1, "s": 1})", "needs the variable y"},
                {R"({"N": 2, "y": [1], "s": 1})", "y is declared with dimensions (2), but has (1)"},
                {R"({"N": 1.5, "y": [1], "s": 1})", "N is declared as int"},
                {R"({"N": 2, "y": [1, [2]], "s": 1})",
                 "y is declared with dimensions (2), but is not a rectangular"},
                {R"({"N": 1, "y": [1], "s": -1})", "s is -1"},
                {"{\"N\": 1,\n \"y\": [1,], \"s\": 1}", "line 2, column 10"},
                {R"({"N": 1, "y": [1], "s": 1,})", "must be a JSON object"},
                {"N <- 1", "must be a JSON object"},
                {"[1]", "this is a JSON array"}}) {
    EXPECT_THAT([&] { load(echo, {bad.first}); }, throws(bad.second)) << bad.first;
  }
}

TEST_F(StanTest, RefusesArraysOfTheRightSizeAndAnotherShape) {
  write("sizes.stan", "int N, K;");
  constexpr std::string_view source = R"(
    functions { real f(data real x) { print("data { ;"); return x; } }  // data { matrix[9, 9] m; }
    data {
      #include sizes.stan
      vector[1] v;
      matrix<lower=(N > 1 ? -v[1] : 0), upper=9>[N, /* } */ K] m, other;
      array[N - 1] cov_matrix[N] S;
      array[max(N, 1), 3] int a;
    }
    transformed data { matrix[K, N] turned = m'; }
    generated quantities { real g = m[1, 3]; })";
  const auto with = [&](const std::string& member) {
    return load(source,
                {R"({"N": 2, "K": 3, "v": [1], "m": [[1, 2, 3], [4, 5, 6]], "a": [[1, 2, 3], [4, 5, 6]],
      "other": [ [1, 2, 3], [4, 5, 6] ], "S": [[[1, 0], [0, 1]]], "turned": [1], )" +
                 member + "}"});
  };
  EXPECT_EQ(row(*with(R"("v": 1)"), {0}), std::vector{3.0});
  for (const auto& bad :
       Refusals{{R"("m": [[1, 4], [2, 5], [3, 6]])", "m is declared with dimensions (2, 3), but has (3, 2)"},
                {R"("other": [1, 2, 3, 4, 5, 6])", "but has (6)"},
                {R"("S": [[[1, 0, 0, 1]]])", "(1, 2, 2), but has (1, 1, 4)"},
                {R"("a": [[1, 4], [2, 5], [3, 6]])", "variable a"}}) {
    EXPECT_THAT([&] { with(bad.first); }, throws(bad.second)) << bad.first;
  }
}

TEST_F(StanTest, ChecksExtentsThatAreExpressions) {
  for (const std::string extent :
       {"N + 1", "2 * N %/% 2 + 1", "sum(n)", "n[2] + n[1]", "sum(n[1:N])", "max(n) + 1", "N > 1 ? 3 : 2",
        "size(n) + 1", "choose(N + 1, 2)", "-N + 5"}) {
    const std::string source = "data { int N; array[N] int n; matrix[" + extent + ", 2 * N - 2] m; }" +
                               "generated quantities { real g = m[3, 1]; }";
    const auto load_matrix = [&](const std::string& matrix) {
      return load(source, {R"({"N": 2, "n": [1, 2], "m": )" + matrix + "}"});
    };
    EXPECT_EQ(row(*load_matrix("[[1, 2], [3, 4], [5, 6]]"), {0}), std::vector{5.0}) << extent;
    EXPECT_THAT([&] { load_matrix("[[1, 3, 5], [2, 4, 6]]"); }, throws("(3, 2), but has (2, 3)")) << extent;
  }
}

TEST_F(StanTest, LeavesAnExtentThatItCannotEvaluateToTheCompiledEngine) {
  EXPECT_THAT(
      [&] { load("functions { int f(int n) { return n; } } data { vector[f(1)] v; }", {R"({"v": [1]})"}); },
      throws("an extent of v"));
}

TEST_F(StanTest, LetsTheDataOmitVariablesOfSizeZero) {
  const auto model = load(R"(
    data { int K; vector[K] x; array[2, K] int n; array[K] matrix[2, 2] m; }
    generated quantities { real total = sum(x) + size(n) + size(m); })",
                          {R"({"K": 0})"});
  EXPECT_EQ(row(*model, {0}), std::vector{2.0});
}

TEST_F(StanTest, TakesEmptyArraysAndAByteOrderMark) {
  EXPECT_EQ(
      load("\xEF\xBB\xBF data { matrix[0, 3] m; } parameters { real a; }", {R"({"m": []})"})->dimension(), 1);
}

TEST_F(StanTest, RefusesToDropGeneratedQuantitiesThatCannotRun) {
  EXPECT_THAT(
      [&] {
        load("parameters { real a; } generated quantities { complex z = to_complex(a, 1); }",
             {.engine = StanEngine::stanli});
      },
      throws("(stanli write_array: unsupported function to_complex)"));
}

TEST_F(StanTest, ExplainsWhatCannotRun) {
  EXPECT_THAT([&] { load("parameters { complex z; }"); }, throws("a complex number, at line 1"));
  EXPECT_THAT([&] { load("model {}"); }, throws("nothing to draw"));
  EXPECT_THAT([&] { load(R"(transformed data { reject("no ", 3); })"); }, throws("no 3"));
  EXPECT_THAT([&] { load(echo, {.stanli = folder / "absent.so"}); }, throws("pip install stanli"));
  EXPECT_THAT([&] { load_model(folder / "absent.stan"); }, throws("absent.stan"));
  EXPECT_THAT([&] { load_model(write("model.txt", echo)); }, throws("Give a .stan file"));
}

constexpr std::string_view nested = R"(
  parameters { real a; real<lower=a> b; vector[0] none; matrix[2, 2] m; simplex[2] w; }
  generated quantities { real g = 1; })";

TEST_F(StanTest, TakesAllInitialValuesAndIgnoresOtherVariables) {
  const auto model = load(nested);
  const auto x = model->unconstrain(R"({"a": 1, "b": 3, "m": [[1, 2], [3, 4]], "w": [0.25, 0.75], "g": 5})");
  EXPECT_THAT(row(*model, x),
              ::testing::Pointwise(DoubleNear(1e-12), {1., 3., 1., 3., 2., 4., 0.25, 0.75, 1.}));
}

TEST_F(StanTest, LeavesParametersWithoutAnInitialValueFree) {
  EXPECT_THAT(load(nested)->unconstrain(R"({"a": 1000000.5, "b": 1000001.5})"),
              ElementsAre(1000000.5, 0, IsNan(), IsNan(), IsNan(), IsNan(), IsNan()));
  EXPECT_THAT(load(nested)->unconstrain(R"({"a": 50})"),
              ElementsAre(50, IsNan(), IsNan(), IsNan(), IsNan(), IsNan(), IsNan()));
}

TEST_F(StanTest, HonoursAnInitialValueWhoseBoundIsLeftOut) {
  const auto model = load(nested);
  EXPECT_NEAR(row(*model, model->unconstrain(R"({"b": -4})"))[1], -4, 1e-12);
}

TEST_F(StanTest, RefusesInitialValuesOutsideTheirConstraints) {
  const auto model = load(nested);
  for (const auto& bad : Refusals{{R"({"a": 1, "b": 0})", "constraints"},
                                  {R"({"a": 1, "b": 1})", "strictly within"},
                                  {R"({"w": [0.5, 0.6]})", "simplex"},
                                  {R"({"m": [1, 2, 3, 4]})", "no number for m.1.1"}}) {
    EXPECT_THAT([&] { model->unconstrain(bad.first); }, throws(bad.second)) << bad.first;
  }
}

}  // namespace
}  // namespace halfturn::testing
