// Stops with a message, before any other code runs, on a processor that lacks what the build targets.
#include <stdio.h>  // NOLINT(modernize-deprecated-headers)
#include <unistd.h>

#include "startup/processor_support.hpp"

namespace {

HALFTURN_BASELINE_TARGET [[gnu::constructor(101)]] void check_processor() {
  const char* instructions = halfturn::find_missing_instructions();
  if (instructions == nullptr) return;
  dprintf(STDERR_FILENO,
          "halfturn: This build uses %s instructions, which this processor lacks. Build it again on this "
          "machine, or for older ones with cmake -DHALFTURN_ARCH=x86-64-v2.\n",
          instructions);
  _exit(1);
}

}  // namespace
