// Models made from compiled C functions: those of a plug-in library, or bare pointers such as numba's.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "halfturn/model.hpp"
#include "halfturn/plugin.h"

namespace halfturn {

struct Plugin {
  std::size_t dimension = 0;
  halfturn_log_density log_density = nullptr;
  void* user = nullptr;
  /// By default x.1, x.2, ... A name is an identifier, then any indices: `L.2.1`. Other text goes in the
  /// label.
  std::vector<Column> columns;
  halfturn_report report = nullptr;  ///< Without it, there is one column for each coordinate.
  bool concurrent = true;            ///< Whether several threads may call the functions at once.
  std::string name = "plugin";
  std::shared_ptr<void> owner;  ///< Released with the model, for whatever the pointers refer to.
};

/// Throws InputError if the parts do not fit together.
std::unique_ptr<Model> make_plugin(Plugin plugin);

/// The model of a library that exports halfturn_plugin_v1. The library stays loaded until the process ends.
std::unique_ptr<Model> load_plugin(const std::filesystem::path& library, const std::string& data = {});

}  // namespace halfturn
