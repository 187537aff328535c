// The executor for work that stays on the calling thread.
#include "halfturn/executor.hpp"

namespace halfturn {

Executor& serial_executor() {
  static Executor executor;
  return executor;
}

}  // namespace halfturn
