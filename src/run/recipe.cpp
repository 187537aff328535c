// Makes the model of a recipe.
#include "halfturn/recipe.hpp"

#include <fmt/format.h>

#include "halfturn/error.hpp"
#include "halfturn/split.hpp"
#include "io/file.hpp"

namespace halfturn {
namespace {

/// Other shares would give a model other coordinates and other sketches than those that the run has stored.
void require_shares(const Recipe& recipe, const Team& team) {
  if (recipe.shares == team.size()) return;
  if (recipe.shares == 1) throw InputError("The run began without --split rows, so it must go on without.");
  throw InputError(
      fmt::format("The run's rows were split over {0} ranks, and must be again. Start it with mpirun -n {0}, "
                  "and give --split rows.",
                  recipe.shares));
}

}  // namespace

std::unique_ptr<Model> make_model(const Recipe& recipe, Executor& executor, StanOptions stan, Team& team) {
  require_shares(recipe, team);
  if (recipe.regression) {
    const TableOptions table = make_table_options(*recipe.regression, recipe.table);
    const auto make = recipe.prior_only ? make_split_regression_prior : make_split_regression;
    return make(read_table_share(recipe.data, table, team, executor), *recipe.regression, team, executor);
  }
  if (!recipe.data.empty()) stan.data = io::read_file(recipe.data);
  stan.seed = recipe.seed;
  if (recipe.engine != StanEngine::automatic) stan.engine = recipe.engine;
  stan.include_paths = {recipe.include_paths.begin(), recipe.include_paths.end()};
  return load_model(recipe.model, stan);
}

}  // namespace halfturn
