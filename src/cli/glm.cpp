// halfturn glm: fits a regression to a table.
#include "cli/files.hpp"
#include "cli/sampling.hpp"

namespace halfturn::cli {
namespace {

std::vector<Argument> model_arguments(Recipe& recipe) {
  RegressionOptions& regression = recipe.regression.emplace();
  constexpr bool required = true;
  constexpr bool repeats = true;
  return {
      {"formula", "TEXT", "As in R, such as \"y ~ x * group\"", into(regression.formula), required},
      {"--data", "FILE", "A table with a header; - for standard input", into(recipe.data), required},
      {"--family", "NAME",
       "gaussian (default), bernoulli, binomial, poisson, negbinomial, gamma, student_t, ordinal, "
       "categorical",
       into(regression.family)},
      {"--link", "NAME", "logit or probit, for bernoulli and binomial", into(regression.link)},
      {"--weights", "COLUMN", "Multiplies each row's log-likelihood", into(regression.weights)},
      {"--prior", "NAME=PRIOR", "Such as 'x=normal(0,1)'; may be repeated", into(regression.priors),
       !required, repeats},
      {"--prior-scale", "X", "The width of the slopes' default priors (default 2.5)",
       into(regression.prior_scale)},
      {"--keep-totals", "", "Treat rows that look like totals or means as observations",
       into(recipe.table.keep_totals)},
      {"--prior-only", "", "Draw from the priors alone, for a prior predictive check",
       into(recipe.prior_only)},
  };
}

}  // namespace

Command glm_command() {
  const auto request = std::make_shared<SamplingRequest>();
  Command command{
      .name = "glm",
      .help = "Fit a regression to a table",
      .example =
          R"(halfturn glm "sex ~ body_mass_g + species" --data penguins.csv --family bernoulli --output fit)",
      .arguments = model_arguments(request->recipe),
      .run = [request] { return run_sampling(*request); }};
  add_table_arguments(command.arguments, request->recipe.table);
  add_sampling_arguments(command.arguments, *request);
  return command;
}

}  // namespace halfturn::cli
