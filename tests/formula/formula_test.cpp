// Formulas parse, expand and print as in R, and faults are pointed at.
#include <gtest/gtest.h>

#include <random>

#include "formula/terms.hpp"
#include "support/refusal.hpp"

namespace halfturn {
namespace {

using testing::mentions;
using testing::refusal;

/// The intercept and the terms, with a dot standing for u and v.
std::string expanded(const std::string& formula) {
  const Terms terms = expand_terms(parse_formula(formula), std::array<std::string_view, 2>{"u", "v"});
  std::string text = terms.intercept ? "1" : "0";
  for (const Term& term : terms.terms) {
    for (const std::uint32_t index : term)
      text += (index == term[0] ? " " : ":") + label_of(terms.variables[index]);
  }
  return text;
}

TEST(Terms, FollowTheOrderOfR) {
  EXPECT_EQ(expanded("y ~ a*b*c"), "1 a b c a:b a:c b:c a:b:c");
  EXPECT_EQ(expanded("y ~ b:a + a + b + a:b"), "1 a b b:a");
  EXPECT_EQ(expanded("y ~ (a + b + c)^2 - a:c"), "1 a b c a:b b:c");
  EXPECT_EQ(expanded("y ~ (a + b)^1000000000"), "1 a b a:b");
  EXPECT_EQ(expanded("y ~ (a + b):(c + d)"), "1 a:c a:d b:c b:d");
  EXPECT_EQ(expanded("y ~ a/b/c"), "1 a a:b a:b:c");
  EXPECT_EQ(expanded("y ~ (a + b)/c"), "1 a b a:b:c");
  EXPECT_EQ(expanded("y ~ a + b %in% a"), "1 a a:b");
  EXPECT_EQ(expanded("y ~ a - a + b + a"), "1 b a");
  EXPECT_EQ(expanded("y ~ .^2 - u"), "1 v u:v");
  EXPECT_EQ(expanded("y ~ x^2 + offset(t) + y"), "1 x");
}

TEST(Terms, TheLastWordOnTheInterceptCounts) {
  EXPECT_EQ(expanded("y ~ 1"), "1");
  EXPECT_EQ(expanded("y ~ x - 1"), "0 x");
  EXPECT_EQ(expanded("y ~ -1 + x"), "0 x");
  EXPECT_EQ(expanded("y ~ 0 + x + 1"), "1 x");
  EXPECT_EQ(expanded("y ~ x - 0"), "1 x");
}

TEST(Terms, GroupTermsAreSetAside) {
  const Terms terms = expand_terms(parse_formula("y ~ x + (0 + x | g) + (1 || a/b)"), {});
  EXPECT_TRUE(terms.intercept);
  EXPECT_EQ(terms.terms.size(), 1);
  ASSERT_EQ(terms.groups.size(), 2);
  EXPECT_EQ(label_of(terms.groups[0]), "0 + x | g");
  EXPECT_EQ(label_of(terms.groups[1]), "1 || a/b");
}

TEST(Labels, AreWrittenAsInR) {
  EXPECT_EQ(expanded("y~I( x**2/3*-z+1 )"), "1 I(x^2/3 * -z + 1)");
  EXPECT_EQ(expanded("y~poly(x,2,raw=TRUE)+I(g=='a'&!b)"), "1 poly(x, 2, raw = TRUE) I(g == \"a\" & !b)");
  EXPECT_EQ(expanded("y~`body mass`+`x`+größe+`2nd`"), "1 `body mass` x größe `2nd`");
  EXPECT_EQ(expanded("y~f(100000,123456.70,.0001,1e-3,2.0)"), "1 f(1e+05, 123456.7, 1e-04, 0.001, 2)");
}

std::string refusal_of(const std::string& formula) {
  return refusal([&] { expanded(formula); });
}

TEST(Faults, ArePointedAt) {
  EXPECT_THAT(refusal_of("größe ~ a + * b"), mentions("position 13", "\n  größe ~ a + * b\n              ^"));
  EXPECT_THAT(refusal_of("y ~ body mass"), mentions("position 10", "'mass'", "backticks"));
  EXPECT_THAT(refusal_of("y ~ log(x + z"), mentions("position 8", "never closed"));
  EXPECT_THAT(refusal_of("y ~ `x"), mentions("position 5", "never closed"));
  EXPECT_THAT(refusal_of("y ~ x +"), mentions("position 8", "ends"));
  EXPECT_THAT(refusal_of("y + x"), mentions("no ~"));
  EXPECT_THAT(refusal_of("~ x"), mentions("response"));
  EXPECT_THAT(refusal_of("y ~ 2nd"), mentions("position 5", "backticks"));
  EXPECT_THAT(refusal_of("y ~ 2*x"), mentions("position 5", "I()"));
  EXPECT_THAT(refusal_of("y ~ x^0.5"), mentions("position 7", "I(x^0.5)"));
  EXPECT_THAT(refusal_of("y ~ 'x'"), mentions("backticks"));
  EXPECT_THAT(refusal_of("y ~ a:offset(t)"), mentions("position 7", "interaction"));
}

std::string joined(int count, const std::string& operation) {
  std::string text = "x0";
  for (int index = 1; index < count; ++index) text += operation + "x" + std::to_string(index);
  return text;
}

TEST(Limits, AreRefusedButLongFormulasAreNot) {
  EXPECT_THAT(refusal_of("y ~ " + std::string(100'000, '(')), mentions("nested"));
  EXPECT_THAT(refusal_of("y ~ " + std::string(100'000, '-') + "x"), mentions("nested"));
  EXPECT_THAT(refusal_of("y ~ " + joined(100'000, "^")), mentions("nested"));
  EXPECT_THAT(refusal_of("y ~ x" + std::string(2'000'000, ' ')), mentions("longer"));
  EXPECT_THAT(refusal_of("y ~ " + joined(60, "*")), mentions("too many terms"));
  EXPECT_THAT(refusal_of("y ~ (" + joined(5000, "+") + ")^2"), mentions("too many terms"));
  EXPECT_EQ(expand_terms(parse_formula("y ~ " + joined(100'000, "+")), {}).terms.size(), 100'000);
}

TEST(Labels, ParseBackToThemselves) {
  const std::array tokens{"a", "`b c`", "1", "0.5", "+", "-", "*", ":",   "^", "(",
                          ")", "f(",    ",", "k=",  "|", "<", "!", "'s'", "."};
  std::mt19937 random(1);
  int parsed = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string formula = "y ~";
    for (std::size_t count = 1 + random() % 8; count > 0; --count)
      (formula += ' ') += tokens[random() % tokens.size()];
    std::string label;
    refusal([&] { label = label_of(parse_formula(formula).predictors); });
    if (label.empty()) continue;
    ++parsed;
    EXPECT_EQ(label_of(parse_formula("y ~ " + label).predictors), label) << formula;
  }
  EXPECT_GT(parsed, 500);
}

}  // namespace
}  // namespace halfturn
