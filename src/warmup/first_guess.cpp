// Finds a mode, takes its curvature, and judges the result by its own draws.
#include "warmup/first_guess.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "halfturn/abilities.hpp"
#include "warmup/exploration.hpp"
#include "warmup/modes.hpp"
#include "warmup/waypoints.hpp"

namespace halfturn {
namespace {

/// The largest dimensions for a dense reference, from differences and from the model's own Hessian.
constexpr Index differences_limit = 128;
constexpr Index hessian_limit = 4000;
/// Further chains add little to the search for modes.
constexpr std::size_t most_searches = 16;

bool has_cheap_hessian(const Ensemble& ensemble) {
  return ensemble.model().ability<HasHessian>() != nullptr && ensemble.dimension() <= hessian_limit;
}

Task<> nothing() { co_return; }

void run_first_chain(Ensemble& ensemble, const std::function<Task<>(Chain&)>& job) {
  ensemble.run([&](Chain& chain) { return chain.index == 0 ? job(chain) : nothing(); });
}

/// Each chain's descent, in the model's coordinates.
std::vector<Path> search_modes(Ensemble& ensemble, const Options& options) {
  std::vector<Path> paths(std::min(ensemble.chains().size(), std::max(most_searches, options.init.size())));
  const Vector scales = Eigen::VectorXd::Ones(ensemble.dimension());
  const bool has_value = ensemble.model().traits().has_value;
  ensemble.run([&](Chain& chain) -> Task<> {
    if (chain.index < paths.size())
      paths[chain.index] = co_await descend_lbfgs(chain, chain.state.x, scales, has_value);
  });
  return paths;
}

Vector estimate_scales(Ensemble& ensemble, const Vector& center) {
  Vector scales;
  run_first_chain(ensemble, [&](Chain& chain) -> Task<> { scales = co_await equilibrate(chain, center); });
  return scales;
}

/// Polishes `mode`, in the model's coordinates, and sets the Laplace reference there if that succeeds.
bool set_laplace_reference(Ensemble& ensemble, Descent& mode, int most_iterations) {
  const Reference& base = ensemble.reference();
  Descent polished{.x = base.to_whitened(mode.x)};
  Matrix hessian;
  run_first_chain(ensemble, [&](Chain& chain) -> Task<> {
    hessian = co_await descend_newton(ensemble, chain, polished, most_iterations);
  });
  if (!polished.converged) return false;
  polished.x = base.to_model(polished.x);
  SharedReference laplace = dense_reference(polished.x, hessian, base);
  if (!laplace) return false;
  ensemble.set_reference(std::move(laplace));
  mode = std::move(polished);
  return true;
}

/// Puts the chain at a draw of the reference about `mode`, pulled in until its density is plausible. Adds the
/// log importance weights of `count` such draws to `weights`.
Task<> scatter(const Reference& reference, Chain& chain, const Descent& mode, std::span<double> weights) {
  const Vector origin = reference.to_whitened(mode.x);
  const auto size = static_cast<double>(chain.dimension());
  ChainState& state = chain.state;
  state.kick = Vector(chain.dimension());
  chain.next_iteration();
  Vector offset;
  for (double& weight : weights) {
    offset = standard_normal(chain.dimension(), chain.random);
    state.x = origin + offset;
    state.potential = co_await chain.value_and_kick(state.x, state.kick);
    weight = 0.5 * offset.squaredNorm() - (state.potential - mode.potential);
  }
  const auto plausible = [&] {
    return state.potential < mode.potential + size + 10 && state.kick.allFinite();
  };
  for (int halvings = 1; halvings <= 30 && !plausible(); ++halvings) {
    // A mode on the edge of the support has room on one side only.
    if (!std::isfinite(state.potential)) offset = -offset;
    state.x = origin + std::ldexp(1.0, -halvings) * offset;
    state.potential = co_await chain.value_and_kick(state.x, state.kick);
  }
  state.has_kick = true;
}

double scatter_chains(Ensemble& ensemble, const std::vector<Descent>& modes) {
  const std::size_t each = 1 + 23 / ensemble.chains().size();
  std::vector<double> weights(each * ensemble.chains().size());
  ensemble.run([&](Chain& chain) {
    return scatter(ensemble.reference(), chain, modes[chain.index % modes.size()],
                   std::span(weights).subspan(chain.index * each, each));
  });
  const View logs = view(std::span(weights));
  const double variance = (logs.array() - logs.mean()).square().mean();
  return std::isnan(variance) ? INFINITY : variance;
}

/// Single precision fails where the posterior is very narrow against the size of the data.
void check_rough_gradients(Ensemble& ensemble) {
  if (!ensemble.model().traits().has_rough) return;
  double error = 0;
  run_first_chain(ensemble, [&](Chain& chain) -> Task<> {
    Vector exact(chain.dimension());
    co_await chain.complete_state();
    co_await chain.gradient(chain.state.x, exact);
    error = (exact - chain.state.kick).norm();
  });
  if (!(error < 0.05)) ensemble.forbid_rough_gradients();
}

/// The mode that the reference is fitted to, and the one that each path's chains start in.
struct Assignment {
  Descent dominant;
  Vector scales;  ///< At the dominant mode.
  /// Empty for the dominant mode, which also takes the chains of descents that stalled.
  std::vector<std::optional<Descent>> own_modes;
};

/// The ends of descents that no chain made. A model that has compared its own modes needs only the largest.
std::vector<Descent> search_further(Ensemble& ensemble, const Assignment& assignment, const Vector& middle,
                                    bool has_inits) {
  const auto* guess = ensemble.model().ability<HasGuess>();
  std::vector<Descent> ends;
  if (guess == nullptr || !guess->is_guess_in_dominant_mode())
    ends = explore_modes(ensemble, assignment.dominant, assignment.scales, middle);
  if (!has_inits) return ends;
  ensemble.run_rejecting_errors([&](Chain& chain) -> Task<> {
    if (chain.index > 0) co_return;
    Path path = co_await descend_lbfgs(chain, middle, assignment.scales);
    ends.push_back(std::move(path.back()));
  });
  return ends;
}

/// Sends the chains of negligible modes to the dominant one, and gives each major mode a chain if there are
/// enough, so that R-hat shows them.
std::vector<std::size_t> distribute_paths(const ModeSurvey& survey, std::size_t path_count) {
  std::vector<std::size_t> targets(path_count);
  for (std::size_t k = 0; k < path_count; ++k) {
    if (const auto index = survey.mode_indices[k]; index && survey.modes[*index].is_major)
      targets[k] = *index;
  }
  for (std::size_t mode = 0; mode < survey.modes.size() && survey.modes[mode].is_major; ++mode) {
    if (std::ranges::count(targets, mode) > 0) continue;
    const auto spare = std::ranges::find_if(targets, [&](std::size_t target) {
      return target > mode || std::ranges::count(targets, target) > 1;
    });
    if (spare != targets.end()) *spare = mode;
  }
  return targets;
}

/// Returns nothing if no descent converged. Among several modes, each path is replaced by the mode that its
/// chains go to.
std::optional<Assignment> assign_modes(Ensemble& ensemble, std::vector<Path>& paths, const Vector& middle,
                                       bool has_inits, RunRecord& record) {
  std::vector<Descent> ends;
  ends.reserve(paths.size());
  for (const Path& path : paths) ends.push_back(path.back());
  Assignment assignment{std::ranges::min(
      ends, {}, [](const Descent& end) { return std::pair(!end.converged, end.potential); })};
  if (!assignment.dominant.converged) return std::nullopt;
  assignment.scales = estimate_scales(ensemble, assignment.dominant.x);
  assignment.own_modes.resize(paths.size());
  for (Descent& end : search_further(ensemble, assignment, middle, has_inits)) ends.push_back(std::move(end));
  const ModeSurvey survey = survey_modes(ensemble, ends, assignment.scales);
  // R-hat is no safeguard here, since a chain can cross over during warm-up and never return.
  if (std::optional<Message> warning = survey.make_warning()) record.warnings.push_back(*std::move(warning));
  const bool has_several = survey.modes.size() > 1;
  if (has_several ||
      (!survey.modes.empty() && survey.modes[0].point.potential < assignment.dominant.potential)) {
    assignment.dominant = survey.modes[0].point;
    assignment.scales = estimate_scales(ensemble, assignment.dominant.x);
  }
  const std::vector<std::size_t> targets = distribute_paths(survey, paths.size());
  for (std::size_t k = 0; k < paths.size(); ++k) {
    const std::optional<std::size_t> own = survey.mode_indices[k];
    if (has_inits) {
      if (own != 0) assignment.own_modes[k] = own ? survey.modes[*own].point : ends[k];
    } else if (has_several) {
      if (targets[k] > 0) assignment.own_modes[k] = survey.modes[targets[k]].point;
      paths[k] = {survey.modes[targets[k]].point};
    }
  }
  return assignment;
}

FirstGuess start_at_modes(Ensemble& ensemble, Assignment assignment) {
  ensemble.set_reference(low_rank_reference(assignment.dominant.x, assignment.scales));
  const bool laplace = (ensemble.dimension() <= differences_limit || has_cheap_hessian(ensemble)) &&
                       set_laplace_reference(ensemble, assignment.dominant,
                                             std::clamp<int>(200 / ensemble.dimension(), 4, 20));
  std::vector<Descent> modes;
  modes.reserve(assignment.own_modes.size());
  for (const std::optional<Descent>& own : assignment.own_modes)
    modes.push_back(own.value_or(assignment.dominant));
  return {laplace, scatter_chains(ensemble, modes)};
}

FirstGuess guess_from_descents(Ensemble& ensemble, const Vector& middle, const Options& options,
                               RunRecord& record) {
  const bool has_inits = !options.init.empty();
  std::vector<Path> paths = search_modes(ensemble, options);
  std::optional<FirstGuess> guess;
  if (auto assignment = assign_modes(ensemble, paths, middle, has_inits, record))
    guess = start_at_modes(ensemble, *std::move(assignment));
  if (guess && guess->weight_variance < 2 + static_cast<double>(ensemble.dimension()) / 2) return *guess;
  const SharedReference at_mode = ensemble.shared_reference();
  ensemble.set_reference(identity_reference(ensemble.dimension()));
  const std::vector<Waypoints> weighed = weigh_paths(ensemble, paths);
  if (!guess || !guess->laplace || !mass_is_at_modes(weighed)) {
    start_on_paths(ensemble, weighed, has_inits);
    return {};
  }
  ensemble.set_reference(at_mode);
  return *guess;
}

/// One search by Newton's method, if all chains start at one point and that leads to the model's own mode.
std::optional<FirstGuess> guess_from_hessian(Ensemble& ensemble, const Vector& middle) {
  if (!has_cheap_hessian(ensemble)) return std::nullopt;
  const Vector start = ensemble.chains().front().state.x;
  if (!std::ranges::all_of(ensemble.chains(), [&](const Chain& chain) { return chain.state.x == start; }))
    return std::nullopt;
  Descent mode{.x = start};
  if (!set_laplace_reference(ensemble, mode, 100)) return std::nullopt;
  const auto* guess = ensemble.model().ability<HasGuess>();
  if (guess == nullptr || !guess->is_guess_in_dominant_mode() ||
      ensemble.reference().to_whitened(middle).norm() < 3)
    return FirstGuess{true, scatter_chains(ensemble, {mode})};
  ensemble.set_reference(identity_reference(ensemble.dimension()));
  for (Chain& chain : ensemble.chains()) chain.state.x = start;
  return std::nullopt;
}

/// A chain with initial values keeps the head start of its descent only from far out in the tail of its own
/// mode. Otherwise it returns to `inits`, which are in the model's coordinates. Returns whether one of them
/// is in a tail.
bool return_to_inits(Ensemble& ensemble, const std::vector<Vector>& inits) {
  const double typical_range = 10 + 3 * std::sqrt(static_cast<double>(ensemble.dimension()));
  std::vector<char> is_in_tail(inits.size());
  ensemble.run([&](Chain& chain) -> Task<> {
    Descent init{ensemble.reference().to_whitened(inits[chain.index])};
    Descent current{chain.state.x};
    init.potential = co_await chain.value(init.x);
    current.potential = co_await chain.value(current.x);
    if (init.potential > current.potential + typical_range) {
      is_in_tail[chain.index] = co_await are_separated_by_barrier(chain, init, current);
      if (!is_in_tail[chain.index]) co_return;
    }
    chain.state.x = std::move(init.x);
    chain.state.forget();
  });
  return std::ranges::count(is_in_tail, 1) > 0;
}

/// Without values modes cannot be compared, nor draws weighed: each chain goes to the end of its descent.
FirstGuess guess_from_scores(Ensemble& ensemble, const Options& options) {
  const std::vector<Path> paths = search_modes(ensemble, options);
  Descent mode =
      std::ranges::max_element(paths, {}, [](const Path& path) { return path.back().converged; })->back();
  for (Chain& chain : ensemble.chains()) {
    const Descent& own = paths[chain.index % paths.size()].back();
    chain.state.x = own.converged || !mode.converged || !options.init.empty() ? own.x : mode.x;
  }
  ensemble.set_reference(low_rank_reference(mode.x, estimate_scales(ensemble, mode.x)));
  return {.laplace = ensemble.dimension() <= differences_limit && set_laplace_reference(ensemble, mode, 4)};
}

}  // namespace

FirstGuess guess_reference(Ensemble& ensemble, const Vector& middle, const Options& options,
                           RunRecord& record) {
  if (!ensemble.model().traits().has_value) return guess_from_scores(ensemble, options);
  std::vector<Vector> inits;
  if (!options.init.empty()) {
    for (const Chain& chain : ensemble.chains()) inits.push_back(chain.state.x);
  }
  std::optional<FirstGuess> guess = guess_from_hessian(ensemble, middle);
  if (!guess) guess = guess_from_descents(ensemble, middle, options, record);
  if (!inits.empty() && return_to_inits(ensemble, inits)) guess->weight_variance = INFINITY;
  check_rough_gradients(ensemble);
  return *guess;
}

}  // namespace halfturn
