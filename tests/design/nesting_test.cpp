// Functions nest as in R, and new rows get the fit's constants and labels.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "design/apply.hpp"
#include "design/build.hpp"
#include "support/refusal.hpp"

namespace halfturn {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using testing::mentions;
using ::testing::Pointwise;
using testing::refusal;

const std::string header = "y,x,z,g,id\n";
const std::string last_rows = "5,16,1,q,1.10\n4,32,5,r,2.0\n";
const std::string text = header + "1,1,2,p,1.1\n0,2,-1,q,1.10\n3,4,0,r,01\n2,8,3,p,1.1\n" + last_rows;

Design build(const std::string& terms) { return build_design("y ~ " + terms, parse_table(text)); }

std::vector<std::string> get_labels(const Design& design) {
  std::vector<std::string> labels;
  labels.reserve(design.columns.size());
  for (const DesignColumn& column : design.columns) labels.push_back(column.label);
  return labels;
}

TEST(Nesting, FunctionsApplyToEachColumn) {
  const Design plain = build("poly(x, 2)");
  const Design scaled = build("scale(poly(x, 2))");
  EXPECT_THAT(get_labels(scaled), ElementsAre("scale(poly(x, 2))1", "scale(poly(x, 2))2"));
  // Orthonormal columns of 6 rows have a standard deviation of 1 / sqrt(5).
  for (std::size_t column = 0; column < 2; ++column) {
    std::vector<double> expected = plain.dense[column].values;
    for (double& value : expected) value *= std::sqrt(5);
    EXPECT_THAT(scaled.dense[column].values, Pointwise(DoubleNear(1e-12), expected));
  }
  EXPECT_THAT(build("I(z * log2(poly(x, 2, raw = TRUE)))").dense[1].values, ElementsAre(0, -2, 0, 18, 8, 50));
  const Design bound = build("scale(cbind(x, z))");
  EXPECT_THAT(get_labels(bound), ElementsAre("scale(cbind(x, z))x", "scale(cbind(x, z))z"));
  EXPECT_EQ(bound.dense[1].values, build("scale(z)").dense[0].values);
  EXPECT_THAT(build("I(x - max(cbind(x, 10 * z)))").dense[0].values,
              ElementsAre(-49, -48, -46, -42, -34, -18));
}

TEST(Nesting, FactorsAndTextPassThroughFunctions) {
  EXPECT_THAT(build("as.numeric(factor(g))").dense[0].values, ElementsAre(1, 2, 3, 1, 2, 3));
  EXPECT_THAT(build("as.numeric(as.character(factor(z)))").dense[0].values, ElementsAre(2, -1, 0, 3, 1, 5));
  EXPECT_THAT(build("pmax(x, z, 3)").dense[0].values, ElementsAre(3, 3, 4, 8, 16, 32));
  EXPECT_THAT(build("0 + factor(ifelse(x > 4, 'big', g))").indexed[0].index, ElementsAre(1, 2, 3, 0, 0, 0));
}

TEST(Nesting, NewRowsGetTheFittedValues) {
  for (const char* terms :
       {"scale(poly(x, 2))", "I(scale(poly(scale(x), 3)) * mean(z))", "scale(cbind(z, poly(x, 2)))",
        "as.integer(factor(g))", "poly(as.numeric(factor(id)), 2)"}) {
    const Design fitted = build(terms);
    const Design applied = apply_coding(fitted.coding_json, parse_table(header + last_rows), false);
    ASSERT_EQ(get_labels(applied), get_labels(fitted));
    for (std::size_t column = 0; column < fitted.dense.size(); ++column) {
      const std::vector<double>& expected = fitted.dense[column].values;
      EXPECT_THAT(applied.dense[column].values, ElementsAre(expected[4], expected[5])) << terms;
    }
  }
}

TEST(Nesting, ColumnCountsMustAgree) {
  for (const char* terms : {"I(poly(x, 2) + poly(z, 3))", "offset(poly(x, 2))", "poly(poly(x, 2), 2)"})
    EXPECT_THAT(refusal([&] { build(terms); }), mentions("columns")) << terms;
}

TEST(Nesting, APowerOutsideAFunctionGetsANote) {
  EXPECT_THAT(build("z + x^2").notes, ElementsAre(mentions("'I(x^2)'")));
  EXPECT_THAT(build("(z + x)^2 + I(x^2)").notes, ElementsAre());
}

TEST(Labels, StringsMatchTextAndNumbersMatchValues) {
  EXPECT_THAT(build("(1 | id)").groupings[0].levels, ElementsAre("01", "1.1", "1.10", "2.0"));
  EXPECT_THAT(build("as.numeric(id == '1.10')").dense[0].values, ElementsAre(0, 1, 0, 0, 1, 0));
  EXPECT_THAT(build("as.numeric(id %in% c('01', '1.1'))").dense[0].values, ElementsAre(1, 0, 1, 1, 0, 0));
  EXPECT_THAT(build("as.numeric(id %in% c(1, 2)) + (1 | id)").dense[0].values, ElementsAre(0, 0, 1, 0, 0, 1));
}

TEST(Labels, FollowValuesThatTheCallerChanged) {
  Table table = parse_table(text);
  for (double& value : table.columns[4].values) value = std::floor(value);
  EXPECT_THAT(build_design("y ~ (1 | id)", table).groupings[0].levels, ElementsAre("1", "2"));
}

}  // namespace
}  // namespace halfturn
