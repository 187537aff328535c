// Chooses the number of superchains, and gives each the start of one of the first chains.
#include "warmup/superchains.hpp"

#include <vector>

namespace halfturn {
namespace {

/// So many chains are usually too short for split R-hat.
constexpr std::size_t many_chains = 256;

std::size_t count_superchains(const Options& options) {
  if (options.chains < many_chains || options.init.size() > 1) return 0;
  for (std::size_t count = 16; count <= 32; ++count) {
    if (options.chains % count == 0) return count;
  }
  return 0;
}

}  // namespace

void form_superchains(Pilots& pilots) {
  const std::size_t count = pilots.record.superchains = count_superchains(pilots.options);
  if (count == 0) return;
  auto&& chains = pilots.ensemble.chains();
  // The first chains searched for modes on their own, so the groups keep every mode that they found.
  std::vector<Vector> starts;
  starts.reserve(count);
  for (std::size_t group = 0; group < count; ++group) starts.push_back(chains[group].state.x);
  for (Chain& chain : chains) {
    chain.state.x = starts[chain.index / (chains.size() / count)];
    chain.state.forget();
  }
}

}  // namespace halfturn
