// Runs another program, without a shell.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace halfturn::stan {

using Command = std::vector<std::string>;

struct ProcessResult {
  bool has_succeeded;
  std::string output;  ///< Standard output and standard error.
};

/// Searches PATH for the program, and runs it in `working_directory`. Throws std::system_error.
ProcessResult run_process(const Command& command, const std::filesystem::path& working_directory);

}  // namespace halfturn::stan
