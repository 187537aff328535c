// Names, layout and initial values of a user's parameters.
#include "halfturn/parameters.hpp"

#include <cmath>

#include "support/refusal.hpp"

namespace halfturn::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsNan;

ConstrainedDensity example() {
  Parameters parameters;
  parameters.add("sigma", bounded({.lower = 0}));
  parameters.add("m", unbounded({2, 2}));
  parameters.add("w", simplex(2));
  parameters.add("L", cholesky_correlation(2));
  return {parameters, [](auto /*values*/, auto /*gradient*/) { return 0.0; }};
}

TEST(Parameters, AreNamedAsInStanWithTheFirstIndexFastest) {
  std::string names;
  for (const Column& column : example().columns()) names += column.name + " ";
  EXPECT_EQ(names, "sigma m.1.1 m.2.1 m.1.2 m.2.2 w.1 w.2 L.1.1 L.2.1 L.1.2 L.2.2 ");
  EXPECT_EQ(example().dimension(), 7);
}

TEST(Parameters, FindTheirOwnValues) {
  Parameters parameters;
  const Parameter pair = parameters.add("pair", simplex(2));
  const Parameter last = parameters.add("last");
  std::vector<double> values = {1, 2, 3};
  EXPECT_THAT(pair.in(std::span(values)), ElementsAre(1, 2));
  EXPECT_EQ(last(std::span(values)), 3);
}

TEST(Parameters, TakeSomeInitialValuesAndMatricesByRows) {
  const auto x = example().unconstrain(R"({"m": [[1, 2], [3, 4]], "L": [[1, 0], [0.6, 0.8]], "other": 1})");
  EXPECT_THAT(x, ElementsAre(IsNan(), 1, 3, 2, 4, IsNan(), DoubleNear(std::atanh(0.6), 1e-12)));
}

TEST(Parameters, RefuseBadInitialValuesByName) {
  for (const auto& bad : std::vector<std::pair<std::string, std::string>>{
           {R"({"sigma": 0})", "sigma must lie strictly within"},
           {R"({"sigma": -1})", "sigma must lie strictly within"},
           {R"({"w": [0.5, 0.6]})", "w must lie"},
           {R"({"L": [[1, 0], [0.6, 0.6]]})", "L must lie"},
           {R"({"L": [[1, 0.5], [0.6, 0.8]]})", "L must lie"},
           {R"({"w": [0.5]})", "no number for w.2"},
           {R"({"w": [0.2, 0.3, 0.5]})", "w has 3 numbers, but it needs 2"},
           {R"({"sigma": "one"})", "no number for sigma"},
           {R"({"sgima": 1})", "name no parameter"},
           {"[1]", "JSON object"},
           {"{", "JSON object"}}) {
    EXPECT_THAT([&] { example().unconstrain(bad.first); }, throws(bad.second)) << bad.first;
  }
}

TEST(Parameters, RefuseBadDeclarations) {
  Parameters parameters;
  parameters.add("a");
  EXPECT_THAT([&] { parameters.add("a"); }, throws("Two parameters are named a"));
  EXPECT_THAT([&] { parameters.add("b.1"); }, throws("has an index"));
  for (const char* name : {"", "a,b", "lp__", "1a", "a\nb"}) {
    EXPECT_THAT([&] { parameters.add(name); }, throws("cannot name a column"));
  }
  EXPECT_THAT([] { bounded({2, 1}); }, throws("less than"));
  EXPECT_THAT([] { bounded({.lower = NAN}); }, throws("less than"));
  EXPECT_THAT([] { simplex(0); }, throws("1 or more"));
  EXPECT_THAT([] { ConstrainedDensity(Parameters(), {}); }, throws("needs a parameter"));
}

}  // namespace
}  // namespace halfturn::testing
