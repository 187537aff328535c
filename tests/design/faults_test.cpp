// Data that a formula cannot use is refused with its row, its column and a remedy.
#include <gtest/gtest.h>

#include "design/build.hpp"
#include "support/refusal.hpp"

namespace halfturn {
namespace {

using testing::mentions;
using testing::refusal;

std::string refusal_of(const std::string& formula, const std::string& text,
                       const DesignOptions& options = {}) {
  return refusal([&] {
    build_design(formula, parse_table(text, {.columns = needed_columns(formula, options)}), options);
  });
}

const std::string table = "y,arsenic,g,same\n1,NA,a,k\n2,2,b,k\n3,0,a,k\n4,-1,b,k\n";

TEST(Columns, MustExistOnce) {
  EXPECT_THAT(refusal_of("y ~ Arsnic", table), mentions("no column 'Arsnic'", "nearest names are 'arsenic'"));
  EXPECT_THAT(refusal_of("y ~ . - sane", table), mentions("no column 'sane'", "are 'same'"));
  EXPECT_THAT(refusal_of("y ~ g", table, {.weights = "w"}), mentions("no column 'w'"));
  EXPECT_THAT(refusal_of("y ~ x", "y:x\n1:2\n"), mentions("'y:x'", "--delimiter"));
  EXPECT_THAT(refusal_of("y ~ x", "y,x,x\n1,2,3\n"), mentions("2 columns named 'x'", "Rename"));
  EXPECT_EQ(refusal_of("y ~ 1", "y,x,x\n1,2,3\n"), "(accepted)");
}

TEST(Values, MustBeFinite) {
  EXPECT_THAT(refusal_of("y ~ log(arsenic)", table), mentions("'log(arsenic)' is -Inf in row 3", "log1p"));
  EXPECT_THAT(refusal_of("y ~ scale(log(arsenic + 1))", table), mentions("-Inf in row 4"));
  EXPECT_THAT(refusal_of("y ~ offset(sqrt(arsenic))", table), mentions("NaN in row 4"));
  EXPECT_THAT(refusal_of("y ~ I(sqrt(arsenic) > 1)", table), mentions("undefined in row 4"));
  EXPECT_THAT(refusal_of("y ~ x", "y,x\n1,2\n2,inf\n"), mentions("Column 'x' is Inf in row 2"));
  EXPECT_THAT(refusal_of("y ~ x:z", "y,x,z\n1,1e200,1e200\n2,1,1\n"), mentions("'x:z'", "Rescale"));
}

TEST(Values, MustNotAllBeMissing) {
  EXPECT_THAT(refusal_of("y ~ x", "y,x\n1,\n2,\n"), mentions("'x' has no values"));
  EXPECT_THAT(refusal_of("y ~ x", "y,x\n1,\n,2\n"), mentions("Every row", "1 in 'x'"));
}

TEST(StrayWords, AreRefusedUnlessCategoriesAreAskedFor) {
  const std::string stray = "y,x\n1,1\n2,2\n3,many\n";
  for (const char* formula : {"y ~ x", "y ~ log(x)", "x ~ y", "y ~ I(x)"}) {
    EXPECT_THAT(refusal_of(formula, stray), mentions("Column 'x'", "'many' in row 3"));
  }
  EXPECT_EQ(refusal_of("y ~ factor(x)", stray), "(accepted)");
  EXPECT_EQ(refusal_of("y ~ . - x", stray), "(accepted)");
}

std::string table_of_names(int rows, int distinct) {
  std::string text = "y,id\n";
  for (int row = 0; row < rows; ++row) text += "1,n" + std::to_string(row % distinct) + "\n";
  return text;
}

TEST(Factors, NeedASensibleNumberOfLevels) {
  EXPECT_THAT(refusal_of("y ~ same", table), mentions("'same' has only one level, 'k'"));
  EXPECT_THAT(refusal_of("y ~ .", table_of_names(50, 50)), mentions("'id'", "identifier", "factor(id)"));
  EXPECT_THAT(refusal_of("y ~ .", table_of_names(5000, 1000)), mentions("identifier"));
  EXPECT_EQ(refusal_of("y ~ factor(id)", table_of_names(50, 50)), "(accepted)");
  EXPECT_EQ(refusal_of("y ~ id", table_of_names(100, 50)), "(accepted)");
  EXPECT_THAT(refusal_of("y ~ g", "y,g\n1,a\n2,K\xF6ln\n"), mentions("K\\xf6ln", "UTF-8"));
}

TEST(Weights, MustNotBeNegative) {
  EXPECT_THAT(refusal_of("y ~ g", table, {.weights = "arsenic"}), mentions("row 4", "'arsenic' is -1"));
  EXPECT_THAT(refusal_of("y ~ 1", table, {.weights = "g"}), mentions("'g' holds text"));
  EXPECT_THAT(refusal_of("y ~ 1", "y,w\n1,0\n", {.weights = "w"}), mentions("Every weight"));
}

TEST(Calls, AreChecked) {
  EXPECT_THAT(refusal_of("y ~ lg(arsenic)", table), mentions("position 5", "no function 'lg'", "'log'"));
  EXPECT_THAT(refusal_of("y ~ log(g)", table), mentions("'g' holds text ('a' in row 1)"));
  EXPECT_THAT(refusal_of("y ~ poly(arsenic, 3)", table), mentions("distinct values"));
  EXPECT_THAT(refusal_of("y ~ poly(arsenic, deg = 2)", table), mentions("poly(x, degree, raw)"));
  EXPECT_THAT(refusal_of("y ~ sqrt()", table), mentions("missing"));
  EXPECT_THAT(refusal_of("y ~ I(2)", table), mentions("same in every row"));
  EXPECT_THAT(refusal_of("y ~ relevel(g, 'c')", table), mentions("'a', 'b'"));
  EXPECT_THAT(refusal_of("y ~ y:g", table), mentions("response"));
}

TEST(Limits, AreCheckedBeforeColumnsAreMade) {
  EXPECT_THAT(refusal_of("y ~ factor(id):as.factor(id)", table_of_names(2000, 2000)),
              mentions("4000000 columns", "limit"));
}

TEST(TablesFilledByCallers, AreChecked) {
  const auto refusal_with = [](TableColumn column) {
    return refusal([&] { build_design("y ~ x", {{TableColumn::numeric("y", {1, 2}), column}}); });
  };
  EXPECT_THAT(refusal_with(TableColumn::numeric("x", {1})), mentions("'x' has 1 row"));
  EXPECT_THAT(refusal_with(TableColumn::categorical("x", {0, 2}, {"a", "b"})), mentions("code 2"));
  EXPECT_THAT(refusal([] { build_design("y ~ 1", {}); }), mentions("no columns"));
}

}  // namespace
}  // namespace halfturn
