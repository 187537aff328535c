// Models made from bare C functions.
#include "halfturn/plugin.hpp"

#include <cmath>

#include "halfturn/sample.hpp"
#include "support/refusal.hpp"

namespace halfturn::testing {
namespace {

/// A standard normal that returns the code `*user` beyond x = 1.
int cut_normal(std::size_t /*dimension*/, const double* x, double* gradient, double* log_density,
               void* user) {
  *log_density = -x[0] * x[0] / 2;
  gradient[0] = -x[0];
  return x[0] > 1 ? *static_cast<const int*>(user) : 0;
}

int with_square(std::size_t /*dimension*/, std::size_t /*columns*/, const double* x, double* row,
                void* user) {
  row[0] = x[0];
  row[1] = x[0] * x[0];
  return *static_cast<const int*>(user);
}

class PluginTest : public ::testing::Test {
 protected:
  Fit run() const { return sample(*make_plugin(plugin), {.draws = 200, .seed = 1}); }

  int code = 0;
  Plugin plugin{.dimension = 1, .log_density = cut_normal, .user = &code};
};

TEST_F(PluginTest, APositiveCodeRejectsThePoint) {
  code = 3;
  const Fit fit = run();
  for (std::size_t draw = 0; draw < fit.draws.length(); ++draw) EXPECT_LE(fit.draws.value(0, 0, draw), 1);
  EXPECT_GT(fit.run.counts.at("rejected_points"), 0);
}

TEST_F(PluginTest, ANegativeCodeStopsTheRun) {
  code = -7;
  EXPECT_THAT([&] { run(); }, throws<SamplingError>("code -7"));
}

TEST_F(PluginTest, ReportsItsOwnColumns) {
  plugin.columns = {{"z"}, {"square", "z²"}};
  plugin.report = with_square;
  const Draws draws = run().draws;
  EXPECT_EQ(draws.columns()[1].label, "z²");
  for (std::size_t i = 0; i < draws.length(); ++i) {
    EXPECT_EQ(draws.value(1, 3, i), draws.value(0, 3, i) * draws.value(0, 3, i));
  }
  EXPECT_EQ(make_plugin(plugin)->unconstrain(R"({"x": [0.5]})"), std::vector{0.5});
  code = 2;
  EXPECT_THAT([&] { run(); }, throws<SamplingError>("report function failed with code 2"));
}

TEST_F(PluginTest, TakesInitialValuesByName) {
  plugin.dimension = 3;
  plugin.columns = {{"a"}, {"b.1"}, {"b.2"}};
  EXPECT_THAT(make_plugin(plugin)->unconstrain(R"({"b": [1, 2]})"),
              ::testing::ElementsAre(::testing::IsNan(), 1, 2));
}

TEST_F(PluginTest, KeepsItsOwnerAsLongAsTheModel) {
  const std::weak_ptr<void> owner = plugin.owner = std::make_shared<int>();
  auto model = make_plugin(std::move(plugin));
  EXPECT_FALSE(owner.expired());
  model.reset();
  EXPECT_TRUE(owner.expired());
}

TEST_F(PluginTest, RefusesPartsThatDoNotFit) {
  const auto make = [&] { make_plugin(plugin); };
  EXPECT_THAT([] { make_plugin({.dimension = 1}); }, throws("log_density"));
  plugin.columns = {{"a"}, {"a"}};
  EXPECT_THAT(make, throws("1 dimensions but 2 names"));
  plugin.report = with_square;
  EXPECT_THAT(make, throws("Two columns are named a"));
  plugin.columns = {{"a.0"}};
  EXPECT_THAT(make, throws("cannot name a column"));
  plugin.columns.clear();
  EXPECT_THAT(make, throws("must name the columns"));
}

}  // namespace
}  // namespace halfturn::testing
