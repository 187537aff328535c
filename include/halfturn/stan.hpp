// Models written in Stan: programs, which stanli or CmdStan runs, and libraries that BridgeStan has compiled.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "halfturn/model.hpp"

namespace halfturn {

/// What runs a Stan program.
enum class StanEngine {
  automatic,  ///< stanli where the installed release is known to be correct, and otherwise `compiled`.
  stanli,     ///< Starts at once. Warns if the release may miscompute the program.
  compiled,   ///< Stan's own stanc and Stan Math, from an installed CmdStan. Compiled models are cached.
};

/// "auto", "stanli" or "compiled".
std::string_view to_string(StanEngine engine);
/// Throws InputError.
StanEngine parse_stan_engine(std::string_view name);

struct StanOptions {
  std::string data;        ///< JSON text in CmdStan's format; empty if the model has no data.
  std::uint64_t seed = 0;  ///< For random numbers in `transformed data`. Pass the run's seed.
  /// Searched for `#include` files, in order and before the program's own folder.
  std::vector<std::filesystem::path> include_paths;
  std::filesystem::path stanli;  ///< stanli's runtime library; find_stanli() if empty.
  /// Takes the text of Stan's `print`, and must not throw; standard output if null. The latest model that was
  /// loaded sets it for all.
  void (*print)(const char* text, std::size_t size) = nullptr;
  StanEngine engine = StanEngine::automatic;
  std::filesystem::path cmdstan;  ///< The directory of CmdStan; find_cmdstan() if empty.
};

// The loaders throw InputError. Their models report parameters, transformed parameters and generated
// quantities under CmdStan's column names.

/// The Stan program in a file.
std::unique_ptr<Model> load_stan(const std::filesystem::path& program, const StanOptions& options = {});

/// A model that BridgeStan has compiled. The library stays loaded until the process ends.
std::unique_ptr<Model> load_bridgestan(const std::filesystem::path& library, const StanOptions& options = {});

/// A file whose name ends in `.stan`, a BridgeStan library, or a plug-in (see plugin.h), which is given
/// `options.data`.
std::unique_ptr<Model> load_model(const std::filesystem::path& file, const StanOptions& options = {});

/// stanli's runtime library: the file that HALFTURN_STANLI names, else that of a `stanli` package beside the
/// running program, else that of the package which `python3` would import.
std::filesystem::path find_stanli();

/// The directory that CMDSTAN names, else `cmdstan` beside the running program, else the latest release in
/// ~/.cmdstan, else that of the active conda environment. Empty if there is none.
std::filesystem::path find_cmdstan();

}  // namespace halfturn
