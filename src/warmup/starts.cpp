// A bounded search for a finite start, and the message when there is none.
#include "warmup/starts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "halfturn/abilities.hpp"
#include "halfturn/error.hpp"

namespace halfturn {
namespace {

constexpr int most_attempts = 100;
constexpr double default_radius = 2;

struct Region {
  Vector center;
  Vector radii;

  bool is_point() const { return radii.isZero(0); }
};

std::vector<Region> starting_regions(const Model& model, const Options& options) {
  const auto size = static_cast<Index>(model.dimension());
  Region base{Eigen::VectorXd::Zero(size),
              Eigen::VectorXd::Constant(size, options.init_radius.value_or(default_radius))};
  if (const auto* guess = model.ability<HasGuess>(); guess != nullptr && !options.init_radius) {
    guess->guess(base.center.span());
    const auto* newton = model.ability<HasHessian>();
    if (newton != nullptr && newton->has_one_mode()) base.radii.setZero();
  }
  std::vector<Region> regions(std::max<std::size_t>(1, options.init.size()), base);
  for (std::size_t k = 0; k < options.init.size(); ++k) {
    const std::vector<double> given = model.unconstrain(options.init[k]);
    for (Index i = 0; i < size; ++i) {
      if (std::isnan(given[i])) continue;
      regions[k].center[i] = given[i];
      regions[k].radii[i] = 0;
    }
  }
  return regions;
}

std::string name_coordinate(const Model& model, Index coordinate) {
  const std::vector<Column> columns = model.columns();
  std::string place = fmt::format("unconstrained coordinate {}", coordinate + 1);
  if (columns.size() != model.dimension()) return place;
  const Column& column = columns[coordinate];
  return fmt::format("{} ({})", place, column.label.empty() ? column.name : column.label);
}

std::string explain(const Ensemble& ensemble, const Chain& chain) {
  const ChainState& state = chain.state;
  if (std::isfinite(state.potential)) {
    const auto bad = std::ranges::find_if(state.kick, [](double slope) { return !std::isfinite(slope); });
    return fmt::format("the gradient is not finite in {}",
                       name_coordinate(ensemble.model(), bad - state.kick.begin()));
  }
  const std::string words = ensemble.evaluator(chain).last_rejection();
  return words.empty() ? "the log density is not finite" : "the model said: " + words;
}

Task<> search(const Ensemble& ensemble, Chain& chain, const Region& region, bool given) {
  ChainState& state = chain.state;
  state.kick = Vector(chain.dimension());
  chain.next_iteration();
  for (int attempt = 0; attempt < (region.is_point() ? 1 : most_attempts); ++attempt) {
    // Models that fail far out are often sound near the centre, so later attempts close in on it.
    const double reach = std::min(1.0, std::pow(0.93, attempt - most_attempts / 2));
    for (Index i = 0; i < chain.dimension(); ++i) {
      state.x[i] = region.center[i] + reach * region.radii[i] * chain.random.uniform(-1, 1);
    }
    state.potential = 0;
    if (ensemble.model().traits().has_value) {
      state.potential = co_await chain.value_and_gradient(state.x, state.kick);
    } else {
      co_await chain.gradient(state.x, state.kick);
    }
    if (std::isfinite(state.potential) && state.kick.allFinite()) {
      state.forget();
      co_return;
    }
  }
  const std::string cause = explain(ensemble, chain);
  if (given && region.is_point()) {
    throw InputError(fmt::format("Chain {} cannot start at its initial values: {}", chain.index + 1, cause));
  }
  throw SamplingError(
      fmt::format("Chain {} found no point to start from. Give initial values with --init, or check the "
                  "model. At the last point tried, {}",
                  chain.index + 1, cause));
}

}  // namespace

Vector find_starts(Ensemble& ensemble, const Options& options) {
  const std::vector<Region> regions = starting_regions(ensemble.model(), options);
  const bool given = !options.init.empty() || options.init_radius;
  const bool all_alike = regions.size() == 1 && regions.front().is_point();
  ensemble.run([&](Chain& chain) -> Task<> {
    if (all_alike && chain.index > 0) co_return;
    co_await search(ensemble, chain, regions[chain.index % regions.size()], given);
  });
  if (all_alike) {
    for (Chain& chain : ensemble.chains()) chain.state.x = regions.front().center;
  }
  return starting_regions(ensemble.model(), {}).front().center;
}

}  // namespace halfturn
