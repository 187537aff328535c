// Collinear columns get a note at any width, and with group terms.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "halfturn/random.hpp"
#include "halfturn/regression.hpp"

namespace halfturn {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// `region` is a function of `site`, `crossed` is independent of it, and `sum` is x + z.
Table make_table(std::size_t level_count) {
  Random random(level_count);
  Table table;
  for (const char* name : {"y", "x", "z", "sum", "site", "region", "crossed"})
    table.columns.push_back(TableColumn::numeric(name, {}));
  for (std::size_t row = 0; row < 8 * level_count; ++row) {
    const double x = 1000 + random.normal();
    const double z = random.normal();
    const double site = row % level_count;
    const std::array values{std::floor(random.uniform(0, 4)),
                            x,
                            z,
                            x + z,
                            site,
                            site < 2 ? 1.0 : 0.0,
                            std::floor(random.uniform(0, level_count / 2.0))};
    for (std::size_t column = 0; column < values.size(); ++column)
      table.columns[column].values.push_back(values[column]);
  }
  return table;
}

std::string get_collinearity_note(const std::string& formula, std::size_t level_count,
                                  const char* family = "poisson") {
  const auto model = make_regression(make_table(level_count), {formula, family}, serial_executor());
  for (const Message& note : model->describe().notes) {
    if (note.code == "collinear_columns") return note;
  }
  return "";
}

TEST(Collinearity, IsNotedAtAnyWidth) {
  for (const std::size_t level_count : {50, 650, 3000}) {
    SCOPED_TRACE(level_count);
    EXPECT_THAT(get_collinearity_note("y ~ x + z + factor(site) + sum", level_count),
                HasSubstr("'sum' is collinear with 'x' and 'z'."));
    EXPECT_THAT(get_collinearity_note("y ~ factor(site) + factor(crossed) + region", level_count),
                AllOf(HasSubstr("'region' is collinear"), HasSubstr("factor(site)2")));
    EXPECT_THAT(get_collinearity_note("y ~ 0 + factor(site) + region", level_count),
                HasSubstr("'region' is collinear with 'factor(site)0' and 'factor(site)1'."));
    EXPECT_EQ(get_collinearity_note("y ~ x + z + I(x^2) + factor(site) + factor(crossed)", level_count), "");
  }
}

TEST(Collinearity, IsNotedWithGroupsAndCategories) {
  EXPECT_THAT(get_collinearity_note("y ~ x + z + sum + (1 | site)", 20), HasSubstr("'sum' is collinear"));
  EXPECT_THAT(get_collinearity_note("y ~ x + z + I(sum + 1)", 20, "ordinal"), HasSubstr("'x' and 'z'"));
  EXPECT_EQ(get_collinearity_note("y ~ x + z + region + (1 | site)", 20), "");
}

}  // namespace
}  // namespace halfturn
