// Group terms become groupings, and a stored coding codes new data as it did the fitted rows.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "design/apply.hpp"
#include "design/build.hpp"
#include "support/refusal.hpp"

namespace halfturn {
namespace {

using ::testing::ElementsAre;
using testing::mentions;
using testing::refusal;

Table example() {
  return parse_table("y,x,a,g,w\n1,1,p,10,1\n0,2,q,9,2\n3,4,r,10,1\n2,8,p,9,1\n5,16,q,9,3\n4,32,r,2,1\n");
}

/// Each effect's label and block.
std::vector<std::string> effects_of(const std::string& formula) {
  std::vector<std::string> effects;
  for (const Grouping& grouping : build_design(formula, example()).groupings) {
    for (const GroupEffect& effect : grouping.effects)
      effects.push_back(effect.label + " " + std::to_string(effect.block));
  }
  return effects;
}

TEST(Groups, TermsGiveTheirEffects) {
  EXPECT_THAT(effects_of("y ~ (x | g)"), ElementsAre("g 0", "g:x 0"));
  EXPECT_THAT(effects_of("y ~ (x || g)"), ElementsAre("g 0", "g:x 1"));
  EXPECT_THAT(effects_of("y ~ (1 | g) + (1 | a) + (0 + x | g)"), ElementsAre("g 0", "g:x 1", "a 0"));
  EXPECT_THAT(effects_of("y ~ (1 | a/g)"), ElementsAre("a 0", "a:g 0"));
  EXPECT_THAT(effects_of("y ~ (1 | a:g) + (x - 1 | g:a)"), ElementsAre("a:g 0", "a:g:x 1"));
  EXPECT_THAT(effects_of("y ~ (a | g)"), ElementsAre("g 0", "g:aq 0", "g:ar 0"));
  EXPECT_THAT(effects_of("y ~ (0 + a | g)"), ElementsAre("g:ap 0", "g:aq 0", "g:ar 0"));
  EXPECT_TRUE(build_design("y ~ (0 + x | g)", example()).intercept);
}

TEST(Groups, LevelsAreThoseThatOccurInOrder) {
  const Design design = build_design("y ~ g + (a | g) + (1 | a:g)", example());
  EXPECT_THAT(design.dense[0].values, ElementsAre(10, 9, 10, 9, 9, 2));
  EXPECT_THAT(design.groupings[0].levels, ElementsAre("2", "9", "10"));
  EXPECT_THAT(design.groupings[0].index, ElementsAre(2, 1, 2, 1, 1, 0));
  EXPECT_THAT(design.groupings[0].effects[1].values, ElementsAre(0, 1, 0, 0, 1, 0));
  EXPECT_THAT(design.groupings[1].levels, ElementsAre("p:9", "p:10", "q:9", "r:2", "r:10"));
  EXPECT_THAT(design.groupings[1].index, ElementsAre(1, 2, 4, 0, 2, 3));
}

TEST(Groups, FaultsAreNamed) {
  const std::vector<std::pair<std::string, std::string>> faults{{"y ~ x | g", "parentheses"},
                                                                {"y ~ x:(1 | g)", "interaction"},
                                                                {"y ~ x - (1 | g)", "cannot be removed"},
                                                                {"y ~ (0 | g)", "nothing varies"},
                                                                {"y ~ (1 | 1)", "names the groups"},
                                                                {"y ~ (1 | a | g)", "one bar"},
                                                                {"y ~ (. | g)", "dot"},
                                                                {"y ~ (y | g)", "response"},
                                                                {"y ~ (1 | h)", "no column 'h'"},
                                                                {"y ~ (1 | I(x > 0))", "only one level"},
                                                                {"y ~ (1 | g) + (x | g)", "Two group terms"}};
  for (const auto& fault : faults)
    EXPECT_THAT(refusal([&] { build_design(fault.first, example()); }), mentions(fault.second));
}

TEST(NewData, OneRowIsCodedAsItWasInTheFit) {
  const Design fit = build_design("y ~ poly(x, 2) + relevel(a, 'r') + (scale(x) | g)", example(), {"w"});
  EXPECT_THAT(coded_columns(fit.coding_json, false), ElementsAre("a", "g", "x"));
  EXPECT_THAT(coded_columns(fit.coding_json, true, false), ElementsAre("a", "w", "x", "y"));
  const Design row = apply_coding(fit.coding_json, parse_table("g,a,x\n9,q,16\n"), false);
  ASSERT_EQ(row.columns.size(), fit.columns.size());
  for (std::size_t j = 0; j < 2; ++j) EXPECT_DOUBLE_EQ(row.dense[j].values[0], fit.dense[j].values[4]);
  EXPECT_EQ(row.indexed[0].index[0], fit.indexed[0].index[4]);
  EXPECT_EQ(row.groupings[0].index[0], fit.groupings[0].index[4]);
  EXPECT_DOUBLE_EQ(row.groupings[0].effects[1].values[0], fit.groupings[0].effects[1].values[4]);
  EXPECT_EQ(apply_coding(fit.coding_json, example(), true).weights, fit.weights);
}

TEST(NewData, NewGroupsAreNumberedAndNewLevelsRefused) {
  const std::string coding = build_design("y ~ x + a + (1 | g)", example()).coding_json;
  const auto apply = [&](const char* text) { return apply_coding(coding, parse_table(text), false); };
  const Grouping grouping = apply("x,a,g\n1,p,7\n1,p,10\n1,p,7\n1,p,11\n").groupings[0];
  EXPECT_EQ(grouping.fitted_levels, 3);
  EXPECT_THAT(grouping.levels, ElementsAre("2", "9", "10", "7", "11"));
  EXPECT_THAT(grouping.index, ElementsAre(3, 2, 3, 4));
  EXPECT_THAT(refusal([&] { apply("x,a,g\n1,p,2\n1,s,2\n"); }), mentions("row 2", "'s'", "never saw"));
  EXPECT_THAT(refusal([&] { apply("x,a,g\nhigh,p,2\n"); }), mentions("'x'", "text"));
}

TEST(NewData, NumbersFindLevelsThatWereReadAsText) {
  const Design fit = build_design("y ~ (1 | g)", parse_table("y,g\n1,1.50\n2,none\n3,other\n"));
  EXPECT_THAT(apply_coding(fit.coding_json, parse_table("y,g\n1,1.50\n"), false).groupings[0].index,
              ElementsAre(0));
}

TEST(NewData, ANumericResponseKeepsItsCategories) {
  const Design fit = build_design("g ~ 0 + a", example(), {.categories = true, .cutpoints = true});
  EXPECT_THAT(fit.response.levels, ElementsAre("2", "9", "10"));
  const Design row = apply_coding(fit.coding_json, parse_table("g,a\n10,p\n"), true);
  EXPECT_THAT(row.response.values, ElementsAre(2));
  EXPECT_FALSE(row.intercept);
  EXPECT_EQ(row.columns.size(), 2);
}

}  // namespace
}  // namespace halfturn
