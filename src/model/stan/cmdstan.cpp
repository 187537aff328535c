// Finds CmdStan as cmdstanpy does, and knows its layout.
#include "model/stan/cmdstan.hpp"

#include <fmt/format.h>

#include <array>
#include <iterator>
#include <sstream>

#include "halfturn/error.hpp"
#include "halfturn/stan.hpp"
#include "io/file.hpp"
#include "model/stan/environment.hpp"

namespace halfturn {
namespace {

namespace fs = std::filesystem;
using Version = std::array<int, 3>;

/// The first release with Stan's present random number generator.
constexpr Version min_version = {2, 35, 0};
constexpr std::string_view remedy =
    "Install CmdStan 2.35 or later with 'conda install -c conda-forge cmdstan' or cmdstanpy's "
    "install_cmdstan, "
    "or set CMDSTAN to its directory.";

Version parse_version(const std::string& text) {
  Version version{};
  std::istringstream stream(text);
  for (int& part : version) (stream >> part).ignore();
  return version;
}

/// The entry with the highest version among those named `prefix` and a version; empty if there is none.
fs::path find_latest(const fs::path& directory, const std::string& prefix) {
  std::pair<Version, fs::path> latest;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, error)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && entry.is_directory(error))
      latest = std::max(latest, {parse_version(name.substr(prefix.size())), entry.path()});
  }
  return latest.second;
}

std::string read_version(const fs::path& directory) {
  std::istringstream makefile(io::read_file(directory / "makefile"));
  for (std::string word; makefile >> word;) {
    if (word == "CMDSTAN_VERSION" && makefile >> word >> word) return word;
  }
  return "of unknown version";
}

}  // namespace

fs::path find_cmdstan() {
  if (std::string named = stan::get_environment_variable("CMDSTAN"); !named.empty()) return named;
  const fs::path conda = stan::get_environment_variable("CONDA_PREFIX");
  for (const fs::path& directory : {stan::get_path_beside_program("cmdstan"),
                                    find_latest(stan::get_home_directory() / ".cmdstan", "cmdstan-"),
                                    conda.empty() ? conda : conda / "bin/cmdstan"}) {
    if (std::error_code error; fs::is_directory(directory, error)) return directory;
  }
  return {};
}

namespace stan {

CmdStan open_cmdstan(const fs::path& directory) {
  const fs::path found = directory.empty() ? find_cmdstan() : directory;
  if (found.empty()) throw InputError(fmt::format("CmdStan was not found. {}", remedy));
  std::error_code error;
  CmdStan cmdstan{fs::canonical(found, error)};
  if (error || !fs::exists(cmdstan.get_stanc(), error)) {
    throw InputError(
        fmt::format("{} is not a built CmdStan: it has no bin/stanc. {}", found.string(), remedy));
  }
  cmdstan.version = read_version(cmdstan.directory);
  if (parse_version(cmdstan.version) < min_version)
    throw InputError(fmt::format("{} holds CmdStan {}. {}", found.string(), cmdstan.version, remedy));
  return cmdstan;
}

fs::path CmdStan::find_library(const std::string& name) const {
  for (const char* parent : {"stan/lib/stan_math/lib", "stan/lib"}) {
    if (fs::path library = find_latest(directory / parent, name + '_'); !library.empty()) return library;
  }
  throw InputError(
      fmt::format("The CmdStan in {} lacks the library {}. {}", directory.string(), name, remedy));
}

Command CmdStan::find_compiler() const {
  std::error_code error;
  if (const fs::path named = get_environment_variable("CXX");
      named.has_parent_path() && fs::exists(named, error))
    return {fs::absolute(named)};
  if (Command words = split_environment_variable("CXX"); !words.empty()) return words;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory.parent_path(), error)) {
    if (entry.path().string().ends_with("-conda-linux-gnu-c++")) return {entry.path()};
  }
  return {"c++"};
}

Command CmdStan::get_include_flags() const {
  Command flags;
  const fs::path sundials = find_library("sundials");
  for (const fs::path& path :
       {directory / "stan/src", directory / "stan/lib/stan_math", find_library("rapidjson"),
        find_library("eigen"), find_library("boost"), find_library("tbb") / "include", sundials / "include",
        sundials / "src/sundials"})
    flags.push_back("-I" + path.string());
  return flags;
}

Command split_environment_variable(const char* name) {
  std::istringstream words(get_environment_variable(name));
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace stan
}  // namespace halfturn
