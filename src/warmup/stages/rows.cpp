// Expands the potential near its mode, forecasts the rows' clocks, and pilots them.
#include "warmup/stages/rows.hpp"

#include <algorithm>
#include <numbers>

#include "base/linear_algebra.hpp"
#include "halfturn/abilities.hpp"
#include "halfturn/error.hpp"
#include "kernel/rows.hpp"
#include "warmup/choice.hpp"
#include "warmup/descent.hpp"
#include "warmup/papers/starts.hpp"
#include "warmup/superchains.hpp"

namespace halfturn {
namespace {

constexpr double eta = 1;
constexpr int first_cells = 4;
/// Beyond this a dense reference is out of reach.
constexpr Index most_dimensions = 4000;

const HasRows* require_rows(const Model& model) {
  const auto* rows = model.ability<HasRows>();
  std::string obstacle = rows != nullptr ? rows->outlook().obstacle : "This model is not of that kind.";
  if (obstacle.empty() && model.dimension() > most_dimensions)
    obstacle = "This one has over 4,000 coefficients.";
  if (obstacle.empty()) return rows;
  throw InputError("'rows' events need a bernoulli, binomial or poisson regression without group terms. " +
                   obstacle + " Leave out 'events', or use 'adjusted'.");
}

/// About what a draw costs by the cheapest other kernel.
double rival_cost(const Ensemble& ensemble) { return 1.3 * ensemble.cost(Want::value_and_kick); }

/// Whether the rows could win at all, which spares most tables the expansion.
bool is_promising(const Ensemble& ensemble, const Options& options, const HasRows* rows) {
  // Chains that are given their own starts are meant to look for other modes.
  const bool open = options.events == Events::automatic && options.init.size() <= 1 &&
                    (options.method == Method::automatic || options.method == Method::pbps) &&
                    (options.start == Start::automatic || options.start == Start::reference);
  if (!open || rows == nullptr || ensemble.dimension() > most_dimensions) return false;
  const RowsOutlook outlook = rows->outlook();
  // A typical arc has |p| |x|^2 of 1.5 d^(3/2), and pi s is 2.2.
  const double candidates =
      3.3 * std::pow(static_cast<double>(ensemble.dimension()), 1.5) * outlook.least_size;
  return outlook.obstacle.empty() && 1000 + candidates * outlook.touch_cost < 0.7 * rival_cost(ensemble);
}

void run_newton(Ensemble& ensemble, Descent& point, int most_iterations) {
  ensemble.run([&](Chain& chain) -> Task<> {
    if (chain.index == 0) co_await descend_newton(ensemble, chain, point, most_iterations);
  });
}

/// The second-order expansion of V at a point.
struct Expansion {
  SharedReference reference;
  Vector g0;
};

/// Nothing unless the Hessian is positive definite by far more than its rounding. No accept step would mend
/// an error in it.
std::optional<Expansion> expand_at(const Descent& point, const Matrix& hessian) {
  const Index size = hessian.rows();
  Expansion expansion{hessian.allFinite() ? dense_reference(point.x, hessian) : nullptr, Vector(size)};
  if (!expansion.reference) return std::nullopt;
  const double inflation =
      hessian.diagonal().cwiseProduct(expansion.reference->factor().rowwise().squaredNorm()).maxCoeff();
  if (!(inflation < 1e10)) return std::nullopt;
  expansion.reference->apply_transpose(point.gradient.span(), expansion.g0.span());
  return expansion;
}

/// Any point would be exact, and one within a standard deviation of the mode is as good as the mode. The
/// model's guess is such a point; the user's initial values may not be.
std::optional<Expansion> expand_near_mode(Ensemble& ensemble) {
  const HasHessian& model = *ensemble.model().ability<HasHessian>();
  Descent point{.x = ensemble.chains().front().state.x};
  Matrix hessian(ensemble.dimension(), ensemble.dimension());
  for (int steps = 0;; steps = 100) {
    run_newton(ensemble, point, steps);
    model.hessian(point.x.span(), span_of(hessian), ensemble.executor());
    ensemble.chains().front().counts.gradients += model.hessian_cost();
    std::optional<Expansion> expansion = expand_at(point, hessian);
    if (expansion && expansion->g0.squaredNorm() < 1) return expansion;
    if (steps > 0) return std::nullopt;
  }
}

/// What the clocks would ask of arcs drawn from the reference.
struct Forecast {
  double candidates = 0;  ///< Their mean.
  /// The guard's figure at its median, and for an arc further out than about 999 in 1,000.
  double typical_guard = 0;
  double upper_guard = 0;
};

Forecast forecast(const RowClocks& clocks, const Remainder& remainder) {
  constexpr std::size_t count = 48;
  Random random(1);
  Forecast result;
  std::vector<Extent> extents;
  double scale = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const Vector x = standard_normal(remainder.g0.size(), random) - remainder.g0;
    const Arc arc = remainder.launch(x, x + std::sqrt(eta) * standard_normal(x.size(), random), eta, random);
    scale = arc.scale;
    result.candidates += clocks.candidates(scale, extent_until_bounce(arc)) / count;
    extents.push_back(extent_for_ever(arc));
  }
  std::ranges::sort(extents, {}, &Extent::position);
  const Extent median = extents[count / 2];
  result.typical_guard = clocks.candidates(scale, median);
  // Both lengths have a standard deviation of 0.7 in any dimension.
  result.upper_guard = clocks.candidates(scale, {median.momentum + 1.5, median.position + 2.2});
  return result;
}

void scatter_chains(Ensemble& ensemble, const Expansion& expansion) {
  ensemble.set_reference(expansion.reference);
  for (Chain& chain : ensemble.chains()) {
    chain.next_iteration();
    chain.state.x = standard_normal(ensemble.dimension(), chain.random) - expansion.g0;
  }
}

/// Where the guard often acts, the adjusted half-turns need their cells sized, and a way out of flat tails.
void tune_fallback(Pilots& pilots, PbpsSettings& pbps, int& cells) {
  const std::size_t length = pilots.length_for(120);
  const double clip = 10 + 3 * std::sqrt(static_cast<double>(pilots.ensemble.dimension()));
  pbps.escape_share = 0.1;
  for (;; cells *= 2) {
    pbps.escape = {{.step_size = std::numbers::pi / 2 / cells, .clip = clip}, cells};
    pbps.bounces = std::make_shared<AdjustedBounces>(cells);
    if (2 * cells > std::min(64, 1 << pilots.options.max_depth) || !pilots.can_afford(length)) return;
    if (pilots.run(PbpsKernel(pbps), length).accept > pilots.options.target_accept.value_or(0.8)) return;
  }
}

/// Leaves the chains where the rest of warm-up finds the mode at once.
std::nullopt_t give_up(Ensemble& ensemble, const Expansion& expansion) {
  ensemble.set_reference(identity_reference(ensemble.dimension()));
  for (Chain& chain : ensemble.chains()) chain.state.x = expansion.reference->center();
  return std::nullopt;
}

std::optional<Plan> pilot_rows(Pilots& pilots, const HasRows& rows, const Expansion& expansion, bool asked) {
  Ensemble& ensemble = pilots.ensemble;
  RowSettings settings = make_row_clocks(rows, *expansion.reference, ensemble.executor());
  settings.cells = first_cells;
  ensemble.chains().front().counts.gradients += ensemble.model().ability<HasHessian>()->hessian_cost();
  PbpsSettings pbps{.eta = eta, .remainder = {expansion.g0}};
  const Forecast expected = forecast(*settings.clocks, pbps.remainder);
  // The guard's figure is several times what a half-turn then takes.
  const double fallback_cost = first_cells * ensemble.cost(Want::kick) + 2 * ensemble.cost(Want::value);
  settings.budget = 8 * fallback_cost / settings.outlook.touch_cost;
  // Whoever asks for rows gets them even where they are much the dearer.
  if (asked) settings.budget = std::max(settings.budget, std::min(100 * settings.outlook.rows, 1e6));
  const bool often_guarded = !(expected.upper_guard <= settings.budget);
  if (!asked && (often_guarded || expected.candidates * settings.outlook.touch_cost > rival_cost(ensemble)))
    return give_up(ensemble, expansion);

  scatter_chains(ensemble, expansion);
  form_superchains(pilots);
  start_chains(pilots, {.laplace = true});
  if (often_guarded) tune_fallback(pilots, pbps, settings.cells);
  if (!(expected.typical_guard <= settings.budget)) {
    pilots.record.notes.emplace_back(
        "row_events_slow",
        "Some rows have so much leverage that most half-turns used all rows (adjusted events). Leaving out "
        "--events would be faster.");
  }
  pbps.bounces = std::make_shared<RowBounces>(std::move(settings));
  auto kernel = std::make_shared<PbpsKernel>(std::move(pbps));
  const std::size_t length = pilots.length_for(asked ? 400 : 160);
  std::optional<Pilot> pilot;
  if (pilots.can_afford(length)) pilot = pilots.run(*kernel, length);
  if (!asked && pilot && pilot->price() > 1.2 * rival_cost(ensemble)) return give_up(ensemble, expansion);
  return plan_thinning(pilots, std::move(kernel), pilot, 200);
}

}  // namespace

std::optional<Plan> plan_rows(Pilots& pilots) {
  Ensemble& ensemble = pilots.ensemble;
  const bool asked = pilots.options.events == Events::rows;
  const HasRows* rows = asked ? require_rows(ensemble.model()) : ensemble.model().ability<HasRows>();
  if (!asked && !is_promising(ensemble, pilots.options, rows)) return std::nullopt;
  const std::optional<Expansion> expansion = expand_near_mode(ensemble);
  if (expansion) return pilot_rows(pilots, *rows, *expansion, asked);
  if (!asked) return std::nullopt;
  throw SamplingError(
      "'rows' events expand the posterior about its mode, but Newton's method found none that is well "
      "determined. Check for collinear columns under very wide priors, leave out 'events', or use "
      "'adjusted'.");
}

}  // namespace halfturn
