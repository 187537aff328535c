// A default fit depends on the data's units and coding only through the matching transformation.
//
// Each property is checked exactly on prior draws, and statistically on posterior draws of a table so small
// that the priors matter.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "halfturn/prior_predictive.hpp"
#include "halfturn/sample.hpp"
#include "support/checks.hpp"
#include "support/world.hpp"

namespace halfturn::testing {
namespace {

const std::vector<Structure> structures{{"", {}},
                                        {" + (1 | b)", {{"b"}}},
                                        {" + (x | b)", {{"b", {"", "x"}}}},
                                        {" + (x || b)", {{"b"}, {"b", {"x"}}}},
                                        {" + (f | b)", {{"b"}}}};

constexpr int level_count = 4;

std::string format_level(const std::string& effect, int level) {
  return fmt::format("{}[{}]", effect, level);
}

struct Transformation {
  std::string name;
  std::function<void(Problem&)> apply;
  /// Maps a draw of the transformed problem to the original's parameters. It may erase those that have no
  /// match.
  std::function<void(Values&)> invert;
};

void transform_column(Problem& problem, const std::string& name, double factor, double shift) {
  for (double& value : std::ranges::find(problem.table.columns, name, &TableColumn::name)->values)
    value = factor * value + shift;
}

void replace_text(std::string& text, const std::string& from, const std::string& to) {
  text.replace(text.find(from), from.size(), to);
}

/// Calls `visit` with the prefix of each label that ends in `suffix`, as "2:" is in a categorical model.
void for_each_prefix(const Values& values, const std::string& suffix,
                     const std::function<void(const std::string&)>& visit) {
  for (const std::string prefix : {"", "1:", "2:", "3:"}) {
    if (values.contains(prefix + suffix)) visit(prefix);
  }
}

/// Adds `shift` to one linear predictor, through its intercept or its cutpoints.
void shift_predictor(Values& values, const std::string& prefix, double shift) {
  for (auto& [label, value] : values) {
    if (label == prefix + "(Intercept)") value += shift;
    if (label.contains('|')) value -= shift;
  }
}

Transformation rescale_predictor(double factor) {
  return {"rescaled predictor", [=](Problem& problem) { transform_column(problem, "x", factor, 0); },
          [=](Values& values) {
            for (auto& [label, value] : values) {
              if (label.contains('x') && !label.contains("cor")) value *= factor;
            }
          }};
}

Transformation shift_predictor_column(double shift) {
  return {"shifted predictor", [=](Problem& problem) { transform_column(problem, "x", 1, shift); },
          [=](Values& values) {
            for_each_prefix(values, "x", [&](const std::string& prefix) {
              shift_predictor(values, prefix, shift * values.at(prefix + "x"));
              if (!values.contains(prefix + "sd(b:x)")) return;
              double& sd = values.at(prefix + "sd(b)");
              double& correlation = values.at(prefix + "cor(b, b:x)");
              const double slope_sd = shift * values.at(prefix + "sd(b:x)");
              const double covariance = correlation * sd + slope_sd;
              sd = std::sqrt(sd * sd + 2 * correlation * sd * slope_sd + slope_sd * slope_sd);
              correlation = covariance / sd;
              for (int level = 0; level < level_count; ++level)
                values.at(format_level(prefix + "b", level)) +=
                    shift * values.at(format_level(prefix + "b:x", level));
            });
          }};
}

Transformation transform_response(double factor, double shift) {
  return {"shifted and rescaled response",
          [=](Problem& problem) {
            transform_column(problem, "y", factor, shift);
            transform_column(problem, "e", factor, 0);
          },
          [=](Values& values) {
            shift_predictor(values, "", -shift);
            for (auto& [label, value] : values) {
              if (label != "nu" && !label.contains("cor")) value /= factor;
            }
          }};
}

Transformation rescale_gamma_response(double factor) {
  return {"rescaled gamma response", [=](Problem& problem) { transform_column(problem, "y", factor, 0); },
          [=](Values& values) { shift_predictor(values, "", -std::log(factor)); }};
}

/// Under a log link, this rescales an exposure.
Transformation shift_offset(double shift) {
  return {"shifted offset", [=](Problem& problem) { transform_column(problem, "e", 1, shift); },
          [=](Values& values) { shift_predictor(values, "", shift); }};
}

/// Renames the coefficients of two indicator columns to those of treatment coding.
void to_treatment_coding(Values& values, const std::string& first, const std::string& second) {
  for_each_prefix(values, first, [&](const std::string& prefix) {
    const double intercept = values.extract(prefix + first).mapped();
    values[prefix + "fq"] = values.extract(prefix + second).mapped() - intercept;
    values[prefix + "(Intercept)"] = intercept;
  });
}

Transformation code_cell_means() {
  return {"0 + f", [](Problem& problem) { replace_text(problem.options.formula, "x + f", "0 + x + f"); },
          [](Values& values) { to_treatment_coding(values, "fp", "fq"); }};
}

Transformation code_numeric_indicators() {
  return {"numeric indicators",
          [](Problem& problem) { replace_text(problem.options.formula, "x + f", "0 + x + I(1 - fq) + fq"); },
          [](Values& values) { to_treatment_coding(values, "I(1 - fq)", "fq"); }};
}

Transformation code_group_cell_means() {
  return {"(0 + f | b)",
          [](Problem& problem) { replace_text(problem.options.formula, "(f | b)", "(0 + f | b)"); },
          [](Values& values) {
            for_each_prefix(values, "sd(b:fp)", [&](const std::string& prefix) {
              const double first = values[prefix + "sd(b)"] = values.extract(prefix + "sd(b:fp)").mapped();
              const double correlation = values.extract(prefix + "cor(b:fp, b:fq)").mapped();
              double& second = values.at(prefix + "sd(b:fq)");
              second = std::sqrt(first * first - 2 * correlation * first * second + second * second);
              for (int level = 0; level < level_count; ++level) {
                const double effect = values[format_level(prefix + "b", level)] =
                    values.extract(format_level(prefix + "b:fp", level)).mapped();
                values.at(format_level(prefix + "b:fq", level)) -= effect;
              }
            });
          }};
}

std::vector<Transformation> draw_transformations(const std::string& family, const std::string& terms,
                                                 Random& random) {
  const auto draw_factor = [&] { return std::pow(10, std::copysign(random.uniform(2, 6), random.normal())); };
  std::vector<Transformation> transformations{rescale_predictor(draw_factor()), code_cell_means()};
  if (!terms.contains("||")) transformations.push_back(shift_predictor_column(random.uniform(100, 2000)));
  if (terms.empty() && family != "ordinal") transformations.push_back(code_numeric_indicators());
  if (terms.contains("(f | b)")) transformations.push_back(code_group_cell_means());
  if (family != "categorical") transformations.push_back(shift_offset(std::log(draw_factor())));
  if (family == "gamma") transformations.push_back(rescale_gamma_response(draw_factor()));
  if (family == "gaussian" || family == "student_t") {
    const double factor = draw_factor();
    transformations.push_back(transform_response(factor, factor * random.uniform(100, 1000)));
  }
  return transformations;
}

using Columns = std::map<std::string, std::vector<double>>;

Columns draw_columns(const Model& model, const Options& options,
                     const std::function<void(Values&)>& invert = {}) {
  const Draws draws = sample(model, options, serial_executor()).draws;
  Columns columns;
  for (std::size_t draw = 0; draw < draws.length(); ++draw) {
    Values values = by_label(draws.columns(), draws.row(0, draw).subspan(statistic_names.size()));
    if (invert) invert(values);
    for (const auto& [label, value] : values) columns[label].push_back(value);
  }
  return columns;
}

Columns draw_prior(const Problem& problem, const std::function<void(Values&)>& invert = {}) {
  return draw_columns(*make_regression_prior(problem.table, problem.options, serial_executor()),
                      {.chains = 1, .draws = 10, .seed = 1}, invert);
}

Columns draw_posterior(const Problem& problem, const std::function<void(Values&)>& invert = {}) {
  return draw_columns(*problem.model(), {.chains = 1, .draws = 150, .seed = 1, .thin = 2}, invert);
}

double get_largest_relative_error(const Columns& actual, const Columns& expected) {
  double largest = 0;
  for (const auto& [label, values] : actual) {
    for (std::size_t k = 0; k < values.size(); ++k) {
      const double reference = expected.at(label)[k];
      const double error = std::abs(values[k] - reference) / (0.01 + std::abs(reference));
      if (!(error <= largest)) largest = error;
    }
  }
  return largest;
}

/// The largest difference between the fractions of two samples below their pooled 20%, 50% and 80% quantiles.
double get_largest_z(const Columns& actual, const Columns& expected) {
  double largest = 0;
  for (const auto& [label, values] : actual) {
    std::vector<double> pooled = expected.at(label);
    pooled.insert(pooled.end(), values.begin(), values.end());
    std::ranges::sort(pooled);
    for (const double fraction : {0.2, 0.5, 0.8}) {
      const double quantile = pooled[static_cast<std::size_t>(fraction * pooled.size())];
      const double below = std::ranges::count_if(values, [&](double value) { return value < quantile; });
      largest = std::max(largest, std::abs(below - fraction * values.size()) /
                                      std::sqrt(fraction * (1 - fraction) * values.size() / 2));
    }
  }
  return largest;
}

Problem make_problem(const std::string& family, const Structure& structure, Random& random) {
  World world(family, structure, 30, level_count, true, random);
  while (!world.draw_response(world.draw_parameters(random), random)) {
  }
  return world.problem();
}

class Invariance : public ::testing::TestWithParam<std::tuple<std::string, std::size_t>> {};

TEST_P(Invariance, HoldsUnderDefaultPriors) {
  const auto& [family, index] = GetParam();
  Random random(make_key(1, std::ranges::find(all_families, family) - all_families.begin(), index));
  const Problem original = make_problem(family, structures[index], random);
  const Columns prior = draw_prior(original);
  const Columns posterior = draw_posterior(original);
  for (const auto& [name, apply, invert] : draw_transformations(family, structures[index].terms, random)) {
    Problem transformed = original;
    apply(transformed);
    const Columns transformed_prior = draw_prior(transformed, invert);
    EXPECT_GE(transformed_prior.size() + (name == "(0 + f | b)" ? 3 : 0), prior.size()) << name;
    EXPECT_LT(get_largest_relative_error(transformed_prior, prior), 1e-4) << name;
    EXPECT_LT(get_largest_z(draw_posterior(transformed, invert), posterior), z_limit) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(All, Invariance,
                         ::testing::Combine(::testing::ValuesIn(all_families),
                                            ::testing::Range<std::size_t>(0, structures.size())),
                         [](const auto& info) {
                           return std::get<0>(info.param) + "_" + std::to_string(std::get<1>(info.param));
                         });

TEST(InvarianceCheck, FailsUnderTheDefaultsOfRevision1) {
  const std::vector<std::pair<std::string, Transformation>> cases{{"gaussian", rescale_predictor(1e-4)},
                                                                  {"gaussian", shift_offset(1000)},
                                                                  {"gamma", rescale_gamma_response(1e8)},
                                                                  {"ordinal", shift_offset(14)},
                                                                  {"gaussian", shift_predictor_column(2000)}};
  for (const auto& [family, transformation] : cases) {
    Random random(1);
    Problem original = make_problem(family, structures[2], random);
    original.options.revision = 1;
    Problem transformed = original;
    transformation.apply(transformed);
    EXPECT_GT(
        get_largest_relative_error(draw_prior(transformed, transformation.invert), draw_prior(original)),
        0.1);
    EXPECT_GT(get_largest_z(draw_posterior(transformed, transformation.invert), draw_posterior(original)),
              z_fault)
        << family << ", " << transformation.name;
  }
}

}  // namespace
}  // namespace halfturn::testing
