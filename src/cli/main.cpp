// The program: runs a subcommand, and turns its failure into a message and an exit status.
#include <cstdio>
#include <new>

#include "cli/command.hpp"
#include "cli/heap.hpp"
#include "cli/terminal.hpp"
#include "cli/world.hpp"
#include "io/text.hpp"

namespace {

using namespace halfturn::cli;

/// Every rank knows the error by now, and the first speaks for them.
ExitStatus fail(ExitStatus status, std::string_view message) {
  if (world().rank() > 0) return status;
  const std::size_t rank = world().failed_rank();
  const std::string place = rank > 0 ? "rank " + std::to_string(rank) + ": " : "";
  std::fprintf(stderr, "halfturn: %s%s\n", place.c_str(), halfturn::io::printable(message, true).c_str());
  return status;
}

/// No rank leaves before the others, since mpirun might take that for a reason to kill them.
ExitStatus run_on_all_ranks(int count, char** words) {
  ExitStatus status = exit_failed;
  std::exception_ptr error;
  try {
    check_thread_support();
    status = dispatch(
        {on_world(glm_command(), {Split::chains, Split::rows}), on_world(sample_command(), {Split::chains}),
         on_world(resume_command(), {Split::chains, Split::rows}), on_world(summary_command()),
         on_world(predict_command()), on_world(loo_command()), on_world(compare_command()),
         on_world(report_command())},
        count, words);
  } catch (const std::exception&) {
    error = std::current_exception();
  }
  world().agree(error);
  return status;
}

}  // namespace

int main(int count, char** words) {
  try {
    tune_heap();
    world();
    handle_signals();
    return run_on_all_ranks(count, words);
  } catch (const halfturn::InputError& error) {
    return fail(exit_bad_input, error.what());
  } catch (const halfturn::Interrupted&) {
    return fail(exit_interrupted, "Interrupted before there was anything to keep. Nothing was written.");
  } catch (const std::bad_alloc&) {
    return fail(exit_failed,
                "There is not enough memory. Ask for fewer draws or chains, or fit a smaller model.");
  } catch (const std::exception& error) {
    return fail(exit_failed, error.what());
  }
}
