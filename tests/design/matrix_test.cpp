// Design matrices have the labels and entries of R's model.matrix().
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "design/build.hpp"

namespace halfturn {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Table example() {
  return parse_table(
      "y,x,z,a,b,l\n1,1,2,p,u,TRUE\n0,2,-1,q,u,FALSE\n3,4,0,r,u,FALSE\n"
      "2,8,3,p,v,TRUE\n5,16,1,q,v,TRUE\n4,32,5,r,v,FALSE\n");
}

std::vector<std::vector<double>> dense_columns(const Design& design) {
  std::vector columns(design.columns.size(), std::vector<double>(design.rows));
  for (const DenseColumn& column : design.dense) columns[column.column] = column.values;
  for (const IndexedColumns& block : design.indexed) {
    for (std::size_t row = 0; row < design.rows; ++row) {
      EXPECT_LE(block.index[row], block.width);
      if (block.index[row] == block.width) continue;
      columns[block.first + block.index[row]][row] = block.values.empty() ? 1 : block.values[row];
    }
  }
  return columns;
}

struct Case {
  std::string formula;
  /// Each column's label, and the sum of its entries times 1, 10, 100 and so on.
  std::vector<std::pair<std::string, double>> columns;
};

// From R 4.6: colSums(model.matrix(formula, example) * 10^(0:5)).
const std::vector<Case> cases{
    {"y~a*b", {{"aq", 10010}, {"ar", 100100}, {"bv", 111000}, {"aq:bv", 10000}, {"ar:bv", 100000}}},
    {"y~a:b",
     {{"ap:bu", 1}, {"aq:bu", 10}, {"ar:bu", 100}, {"ap:bv", 1000}, {"aq:bv", 10000}, {"ar:bv", 100000}}},
    {"y~0+a+b", {{"ap", 1001}, {"aq", 10010}, {"ar", 100100}, {"bv", 111000}}},
    {"y~0+x+x:a+b", {{"x", 3368421}, {"bu", 111}, {"bv", 111000}, {"x:aq", 160020}, {"x:ar", 3200400}}},
    {"y~a/x", {{"aq", 10010}, {"ar", 100100}, {"ap:x", 8001}, {"aq:x", 160020}, {"ar:x", 3200400}}},
    {"y~x+x:a", {{"x", 3368421}, {"x:aq", 160020}, {"x:ar", 3200400}}},
    {"y~b+a:b", {{"bv", 111000}, {"bu:aq", 10}, {"bv:aq", 10000}, {"bu:ar", 100}, {"bv:ar", 100000}}},
    {"y~l*x", {{"lTRUE", 11001}, {"x", 3368421}, {"lTRUE:x", 168001}}},
    {"y~0+l", {{"lFALSE", 100110}, {"lTRUE", 11001}}},
    {"y~poly(x,2)*b",
     {{"poly(x, 2)1", 83011.2663232},
      {"poly(x, 2)2", 33652.1170686},
      {"bv", 111000},
      {"poly(x, 2)1:bv", 83039.3356923},
      {"poly(x, 2)2:bv", 33648.241375}}},
    {"y~b:poly(x,2)",
     {{"bu:poly(x, 2)1", -28.069369091},
      {"bv:poly(x, 2)1", 83039.3356923},
      {"bu:poly(x, 2)2", 3.87569356228},
      {"bv:poly(x, 2)2", 33648.241375}}},
    {"y~a:poly(x,2):b",
     {{"ap:poly(x, 2)1:bu", -0.358171936017},
      {"aq:poly(x, 2)1:bu", -3.20469626962},
      {"ar:poly(x, 2)1:bu", -24.5065008853},
      {"ap:poly(x, 2)2:bu", 0.389570735154},
      {"aq:poly(x, 2)2:bu", 2.53779502202},
      {"ar:poly(x, 2)2:bu", 0.948327805109},
      {"ap:poly(x, 2)1:bv", -94.2557726359},
      {"aq:poly(x, 2)1:bv", 2073.62699799},
      {"ar:poly(x, 2)1:bv", 81059.9644669},
      {"ap:poly(x, 2)2:bv", -369.964203233},
      {"aq:poly(x, 2)2:bv", -6922.7929773},
      {"ar:poly(x, 2)2:bv", 40940.9985555}}},
    {R"r(y~factor(z>0)+relevel(factor(a),ref="q"))r",
     {{"factor(z > 0)TRUE", 111001},
      {R"r(relevel(factor(a), ref = "q")p)r", 1001},
      {R"r(relevel(factor(a), ref = "q")r)r", 100100}}},
    {"y~scale(x)+scale(z,center=FALSE)+I(x-mean(x))",
     {{"scale(x)", 185618.834397},
      {"scale(z, center = FALSE)", 181370.060947},
      {"I(x - mean(x))", 2201755.5}}},
    {"y~poly(z,3,raw=TRUE)",
     {{"poly(z, 3, raw = TRUE)1", 512992},
      {"poly(z, 3, raw = TRUE)2", 2519014},
      {"poly(z, 3, raw = TRUE)3", 12536998}}},
    {"y~I(-x^2+z/2)+log(x,2)+I(z%%2)+ifelse(z>0,sqrt(abs(z)),-1)",
     {{"I(-x^2 + z/2)", -104769145},
      {"log(x, 2)", 543210},
      {"I(z%%2)", 111010},
      {"ifelse(z > 0, sqrt(abs(z)), -1)", 235230.262771}}},
    {R"r(y~I(a=="p"|x>=16)+I(a%in%c("p","r")))r",
     {{R"r(I(a == "p" | x >= 16)TRUE)r", 111001}, {R"r(I(a %in% c("p", "r"))TRUE)r", 101101}}},
    {"log(x)~.-a", {{"y", 452301}, {"z", 512992}, {"bv", 111000}, {"lTRUE", 11001}}}};

TEST(Matrix, MatchesR) {
  for (const Case& expected : cases) {
    SCOPED_TRACE(expected.formula);
    const Design design = build_design(expected.formula, example());
    const auto columns = dense_columns(design);
    ASSERT_EQ(columns.size(), expected.columns.size());
    for (std::size_t place = 0; place < columns.size(); ++place) {
      const auto& [label, sum] = expected.columns[place];
      const double found = std::accumulate(columns[place].rbegin(), columns[place].rend(), 0.0,
                                           [](double total, double entry) { return 10 * total + entry; });
      EXPECT_EQ(design.columns[place].label, label);
      EXPECT_NEAR(found, sum, 1e-9 * std::abs(sum)) << label;
    }
  }
}

TEST(Matrix, MeansAndSdsAreThoseOfItsColumns) {
  for (const Case& each : cases) {
    const Design design = build_design(each.formula, example());
    const auto columns = dense_columns(design);
    for (std::size_t place = 0; place < columns.size(); ++place) {
      const double mean = std::accumulate(columns[place].begin(), columns[place].end(), 0.0) / 6;
      double squares = 0;
      for (const double entry : columns[place]) squares += (entry - mean) * (entry - mean);
      EXPECT_NEAR(design.columns[place].mean, mean, 1e-12) << each.formula;
      EXPECT_NEAR(design.columns[place].sd, std::sqrt(squares / 5), 1e-12) << each.formula;
    }
  }
}

TEST(Matrix, ConstantColumnsHaveAnSdOfExactlyZero) {
  const Design design = build_design("y ~ I(0*x + 0.1) * I(x > 0) + I(x < 0)", example());
  ASSERT_EQ(design.columns.size(), 4);
  for (const DesignColumn& column : design.columns) EXPECT_EQ(column.sd, 0) << column.label;
}

TEST(Matrix, FactorsStayIndicesAndColumnsAreMoved) {
  Table table = example();
  const double* const storage = table.columns[1].values.data();
  const Design design = build_design("y ~ x * a", std::move(table));
  ASSERT_EQ(design.dense.size(), 1);
  EXPECT_EQ(design.dense[0].values.data(), storage);
  ASSERT_EQ(design.indexed.size(), 2);
  EXPECT_THAT(design.indexed[0].index, ElementsAre(2, 0, 1, 2, 0, 1));
  EXPECT_TRUE(design.indexed[0].values.empty());
}

TEST(Matrix, ACategoricalColumnKeepsItsOwnOrderLessUnusedLevels) {
  const Table table{{TableColumn::numeric("y", {1, 2, 3}),
                     TableColumn::categorical("g", {3, 1, 2}, {"unused", "low", "mid", "high"})}};
  const Design design = build_design("y ~ g", table);
  ASSERT_EQ(design.columns.size(), 2);
  EXPECT_EQ(design.columns[0].label, "gmid");
  EXPECT_EQ(design.columns[1].label, "ghigh");
  EXPECT_EQ(build_design("y ~ factor(x)", example()).columns[3].label, "factor(x)16");
}

TEST(Responses, MayBeTextOrCounts) {
  const Response text = build_design("b ~ x", example()).response;
  EXPECT_THAT(text.levels, ElementsAre("u", "v"));
  EXPECT_THAT(text.values, ElementsAre(0, 0, 0, 1, 1, 1));
  const Response counts = build_design("cbind(y, x - y) ~ 1", example()).response;
  EXPECT_EQ(counts.label, "cbind(y, x - y)");
  EXPECT_THAT(counts.values, ElementsAre(1, 0, 3, 2, 5, 4));
  EXPECT_THAT(counts.failures, ElementsAre(0, 2, 1, 6, 11, 28));
}

TEST(Offsets, AddUpAndWeightsAreNotPredictors) {
  const Design design =
      build_design("y ~ . - a - b - l - z + offset(z) + offset(log2(x))", example(), {.weights = "x"});
  EXPECT_TRUE(design.columns.empty());
  EXPECT_THAT(design.offset, ElementsAre(2, 0, 2, 6, 5, 10));
  EXPECT_THAT(design.weights, ElementsAre(1, 2, 4, 8, 16, 32));
}

TEST(Missing, CountsOnlyInUsedColumns) {
  const Table table = parse_table("y,x,g,unused\n1,NA,c,1\n2,2,a,NA\n3,3,b,NA\nNA,4,b,1\n");
  for (const char* formula : {"y ~ x + g", "y ~ . - unused"}) {
    const Design design = build_design(formula, table);
    EXPECT_THAT(design.response.values, ElementsAre(2, 3));
    EXPECT_EQ(design.columns.size(), 2);
    EXPECT_EQ(design.row_number(0), 2);
    EXPECT_THAT(design.notes,
                ElementsAre("Dropped 2 of 4 rows for missing values (1 in 'y', 1 in 'x'): rows 1, 4."));
  }
}

TEST(Coding, HoldsWhatWasLearnedFromTheData) {
  const Design design = build_design("y ~ . - x + scale(x) + poly(z, 2)", example());
  const nlohmann::json coding = nlohmann::json::parse(design.coding_json);
  EXPECT_THAT(coding["formula"].get<std::string>(), HasSubstr("poly(z, 2)"));
  EXPECT_EQ(coding["dot"], nlohmann::json({"x", "z", "a", "b", "l"}));
  EXPECT_EQ(coding["levels"]["a"], nlohmann::json({"p", "q", "r"}));
  EXPECT_THAT(coding["constants"]["scale(x)"].get<std::vector<double>>(),
              ElementsAre(10.5, DoubleNear(std::sqrt(140.7), 1e-12)));
  const std::vector<double> poly = coding["constants"]["poly(z, 2)"];
  ASSERT_EQ(poly.size(), 5);
  EXPECT_NEAR((2 - poly[1]) / poly[0] / poly[2], dense_columns(design)[6][0], 1e-12);
}

TEST(NeededColumns, AreThoseThatAreNamed) {
  EXPECT_THAT(needed_columns("log(y) ~ x * `a b` + offset(x)", {.weights = "w"}),
              ElementsAre("a b", "w", "x", "y"));
  EXPECT_THAT(needed_columns("y ~ . - x"), ElementsAre());
}

}  // namespace
}  // namespace halfturn
