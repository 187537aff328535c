// What a stored run was asked to do.
#pragma once

#include <filesystem>

#include "base/archive.hpp"
#include "halfturn/options.hpp"
#include "halfturn/recipe.hpp"

namespace halfturn {

struct Job {
  Options options;
  Recipe recipe;
  std::string directory;  ///< Where the recipe's relative paths start.

  void save(Archive& archive) const;
  /// Throws Damaged or InputError.
  static Job restore(const Archive& archive);

  /// The path of the recipe's model from the present directory, if that model is a shared library.
  std::optional<std::string> find_library() const;
  /// Makes the recipe's paths hold in the present directory. Throws InputError if that cannot be done.
  void find_files(const std::optional<std::string>& data);
};

}  // namespace halfturn
