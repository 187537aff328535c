// One transition: a new y, then a half-turn given it.
#include "kernel/pbps.hpp"

namespace halfturn {

void refresh_auxiliary(Chain& chain, double eta, double persistence) {
  ChainState& state = chain.state;
  const Vector noise = standard_normal(chain.dimension(), chain.random);
  if (state.has_y) {
    state.y = state.x + persistence * (state.x - state.y) +
              std::sqrt(eta * (1 - persistence * persistence)) * noise;
  } else {
    state.y = state.x + std::sqrt(eta) * noise;
  }
  state.has_y = true;
}

Task<Info> PbpsKernel::step(Chain& chain) const {
  if (chain.random.uniform() < settings_.escape_share) {
    const Info escape = co_await hmc_step(chain, settings_.escape);
    co_return Info{.accept = escape.accept,
                   .steps = escape.steps,
                   .divergent = escape.divergent,
                   .divergence_cleared = escape.divergence_cleared};
  }
  refresh_auxiliary(chain, settings_.eta, settings_.persistence);
  Arc arc = settings_.remainder.launch(chain.state.x, chain.state.y, settings_.eta, chain.random);
  co_return co_await settings_.bounces->half_turn(chain, arc, settings_.remainder);
}

void PbpsKernel::describe(RunRecord& record) const {
  record.method = Method::pbps;
  record.settings = {{"eta", settings_.eta}, {"persistence", settings_.persistence}};
  settings_.bounces->describe(record);
}

}  // namespace halfturn
