// An installation of CmdStan, of which only stanc and the libraries' sources are used.
#pragma once

#include <filesystem>
#include <string>

#include "model/stan/process.hpp"

namespace halfturn::stan {

struct CmdStan {
  std::filesystem::path directory;
  std::string version;

  std::filesystem::path get_stanc() const { return directory / "bin/stanc"; }
  /// The directory of a library that Stan Math bundles, such as "eigen". Throws InputError.
  std::filesystem::path find_library(const std::string& name) const;
  /// CXX, else the compiler of the conda environment that holds this installation, else c++.
  Command find_compiler() const;
  /// The flags that find Stan's headers and those of its libraries.
  Command get_include_flags() const;
};

/// Uses find_cmdstan() if `directory` is empty. Throws InputError, with the remedy.
CmdStan open_cmdstan(const std::filesystem::path& directory);

/// The whitespace-separated words of an environment variable.
Command split_environment_variable(const char* name);

}  // namespace halfturn::stan
