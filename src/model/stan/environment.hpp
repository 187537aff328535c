// Where to look for the engines.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace halfturn::stan {

/// Empty if it is not set.
inline std::string get_environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// Empty if there is none.
std::filesystem::path get_home_directory();

/// The entry `name` in the directory of the running program; empty if that is unknown.
std::filesystem::path get_path_beside_program(const char* name);

}  // namespace halfturn::stan
