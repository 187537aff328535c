// Runs that stream to a folder, and that can be finished or extended from there.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "halfturn/progress.hpp"
#include "halfturn/recipe.hpp"
#include "halfturn/summary.hpp"
#include "halfturn/team.hpp"

namespace halfturn {

/// A claim on a folder, with the run that belongs there. However often it is stopped and resumed, it makes
/// the draws of an unbroken run. A team shares out the chains, and all its members must see the folder.
class StoredRun {
 public:
  struct Result {
    Fit fit;  ///< Only member 0 of a team has draws.
    Summary summary;
    std::string unsaved;  ///< What went wrong, and what to do, if the folder could not be written.
  };

  /// A new run. Throws InputError as OutputFolder does.
  StoredRun(const std::filesystem::path& folder, const Options& options, bool overwrite = false,
            const Recipe& recipe = {}, Team& team = team_of_one());
  /// The run that was last started in the folder. Throws InputError.
  explicit StoredRun(const std::filesystem::path& folder, Team& team = team_of_one());
  ~StoredRun();

  /// The seed is set.
  const Options& options() const;
  /// Changes where the run ends. `draws` without `until_ess` also drops an earlier `until_ess`.
  void extend(std::optional<std::size_t> draws, std::optional<double> until_ess);

  /// The shared library that the folder names as the run's model, if any, for the user to confirm.
  std::optional<std::string> find_library() const;
  /// The recipe, with its files found again; `data` and `model`, if given, are where those files are now.
  /// Loading a shared library runs its code, so `model` must name one, and it must have the recorded
  /// checksum. Loads nothing. Throws InputError if that is not so, if the run has no recipe, or if its files
  /// are gone.
  const Recipe& find_recipe(const std::optional<std::string>& data = {},
                            const std::optional<std::string>& model = {});

  /// Samples what is still to do and writes the fit. If the executor interrupts or the disk fills, the fit
  /// is incomplete, and does not yet replace the one that `overwrite` allowed it to. Throws as
  /// halfturn::sample() does, and InputError if the model is not the run's.
  Result sample(const Model& model, Executor& executor, Progress* progress = nullptr);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace halfturn
