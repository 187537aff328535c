// The ranks that run the program together, and how a command is split among them.
#pragma once

#include <optional>
#include <vector>

#include "cli/command.hpp"
#include "halfturn/team.hpp"

namespace halfturn::cli {

/// These three come from the one file of src/mpi that the program is linked with. Only the main thread may
/// use the world.
extern const bool has_mpi;
Team& world();
/// Throws std::runtime_error if the MPI library does not allow this process to have other threads.
void check_thread_support();

enum class Split { chains, rows };

/// What --split said, once the arguments are set.
std::optional<Split> split();

/// The command with an argument --split that takes `ways`. Several ranks refuse to run it unsplit.
Command on_world(Command command, const std::vector<Split>& ways = {});

}  // namespace halfturn::cli
