// The world of a program that is built without MPI.
#include "cli/world.hpp"

namespace halfturn::cli {

const bool has_mpi = false;

Team& world() { return team_of_one(); }

void check_thread_support() {}

}  // namespace halfturn::cli
