// Asks the operating system for the user's and the program's directories.
#include "model/stan/environment.hpp"

#include <pwd.h>
#include <unistd.h>

namespace halfturn::stan {

namespace fs = std::filesystem;

fs::path get_home_directory() {
  if (std::string home = get_environment_variable("HOME"); !home.empty()) return home;
  const passwd* user = getpwuid(getuid());
  return user ? user->pw_dir : "";
}

fs::path get_path_beside_program(const char* name) {
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  return error ? fs::path() : program.parent_path() / name;
}

}  // namespace halfturn::stan
