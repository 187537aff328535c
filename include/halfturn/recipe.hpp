// How a model is made from files, in a form that a stored run can remember.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "halfturn/regression.hpp"
#include "halfturn/stan.hpp"
#include "halfturn/team.hpp"

namespace halfturn {

/// Either a regression or a model file. With neither, only the caller can make the model.
struct Recipe {
  std::string data;  ///< A table, or a model file's JSON. Empty for none; "-" if it came from no file.

  std::optional<RegressionOptions> regression;
  TableOptions table;
  bool prior_only = false;
  std::size_t shares = 1;  ///< The members of the team that shares out the table's rows.

  std::string model;  ///< As load_model() takes it.
  std::vector<std::string> include_paths;
  std::uint64_t seed = 0;                     ///< For `transformed data`.
  StanEngine engine = StanEngine::automatic;  ///< A stored run has the one that it began with.
};

/// A regression reads "-" from standard input. `stan` supplies what the recipe does not. Throws InputError.
/// The team must have a member for each share, and is used as make_split_regression() says.
std::unique_ptr<Model> make_model(const Recipe& recipe, Executor& executor, StanOptions stan = {},
                                  Team& team = team_of_one());

}  // namespace halfturn
