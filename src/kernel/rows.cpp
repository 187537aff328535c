// The thinning of the rows' clocks, under the guard that keeps it affordable.
#include "kernel/rows.hpp"

#include <array>
#include <numbers>

namespace halfturn {
namespace {

/// The product of this many uniform numbers cannot underflow.
constexpr std::size_t batch_size = 16;
/// Candidates between two chances to interrupt the run.
constexpr std::uint64_t candidates_per_pause = 20'000;

/// A stretch of a Poisson clock. A candidate's time is -log(survival) / rate after the stretch's start, and
/// few of them come far enough to need it.
struct Candidates {
  std::size_t count = 0;
  std::array<Touch, batch_size> touches;
  std::array<ClockTable::Pick, batch_size> picks;
  std::array<double, batch_size> survivals;

  /// Stops when it is full, or when the clock has passed `hazard`, its rate times the time left.
  void draw(const ClockTable& table, double hazard, Random& random) {
    const double limit = std::exp(-hazard);
    double survival = 1;
    for (count = 0; count < batch_size; ++count) {
      survival *= random.uniform();
      if (!(survival > limit)) return;
      survivals[count] = survival;
      picks[count] = table.draw(random);
      touches[count].term = picks[count].term;
    }
  }
};

/// The row's own bound over the whole arc, in the units of `level`: most candidates fail even that.
bool might_bounce(const Touch& touch, double scale, double level) {
  const double speed = std::sqrt(touch.offset * touch.offset + touch.momentum * touch.momentum);
  const double farthest = std::abs(touch.center) + scale * speed;
  return level < speed * touch.steepness * farthest * farthest;
}

/// <Z, p> r'(<Z, x>) after the arc has flowed for `time`.
double signed_rate(const RowTerms& terms, const Touch& touch, double scale, double time) {
  const double cosine = std::cos(time);
  const double sine = std::sin(time);
  const double delta = touch.center + scale * (cosine * touch.offset + sine * touch.momentum);
  return (cosine * touch.momentum - sine * touch.offset) * terms.slope(touch, delta);
}

}  // namespace

RowSettings make_row_clocks(const HasRows& rows, const Reference& reference, Executor& executor) {
  // The guard's |c| + s rho is about 1.7 sqrt(d), give or take 1.
  const double reach = 1.7 * std::sqrt(static_cast<double>(reference.dimension())) + 1;
  RowSettings settings{
      .terms = rows.expand(Vector(reference.center()).span(), reference.factor(), reach, executor),
      .outlook = rows.outlook()};
  settings.clocks = std::make_shared<RowClocks>(settings.terms->classes(), 1.5 * reach + 8);
  return settings;
}

double RowBounces::advance(Chain& chain, Arc& arc, double time) const {
  const RowTerms& terms = *settings_.terms;
  const Extent extent = extent_until_bounce(arc);
  const ClockTable& table = settings_.clocks->table(extent.position);
  const double bound = extent.momentum * extent.position * extent.position;
  const double rate = arc.scale * bound * table.total();
  Vector aimed;
  Candidates batch;
  for (double start = 0;; start -= std::log(batch.survivals.back()) / rate) {
    batch.draw(table, rate * (time - start), chain.random);
    if (batch.count == 0) break;
    if (aimed.size() == 0) aimed = terms.aim(arc.center, arc.offset, arc.momentum);
    terms.touch(aimed, std::span(batch.touches).first(batch.count));
    chain.counts.candidates += batch.count;
    for (std::size_t k = 0; k < batch.count; ++k) {
      const double ceiling = bound * batch.picks[k].size;
      const double level = ceiling * chain.random.uniform();
      if (!might_bounce(batch.touches[k], arc.scale, level)) continue;
      const double when = start - std::log(batch.survivals[k]) / rate;
      const double actual = signed_rate(terms, batch.touches[k], arc.scale, when) / batch.picks[k].swell;
      chain.counts.violations += actual <= ceiling ? 0 : 1;
      if (!(level < actual)) continue;
      arc.flow(when);
      arc.bounce(terms.direction(batch.touches[k]));
      ++chain.counts.bounces;
      return time - when;
    }
    if (batch.count < batch_size) break;
  }
  arc.flow(time);
  return 0;
}

Task<Info> RowBounces::half_turn(Chain& chain, Arc& arc, const Remainder& remainder) const {
  // Both kinds of half-turn keep the center and the radius, so the way back meets the same choice. A switch
  // on anything else, such as the tighter extent or a count of candidates, would bias the chain.
  if (!(settings_.clocks->candidates(arc.scale, extent_for_ever(arc)) <= settings_.budget)) {
    ++chain.counts.caps;
    co_return co_await fallback_.half_turn(chain, arc, remainder);
  }
  const auto size = static_cast<double>(chain.dimension());
  for (double time = std::numbers::pi; time > 0;) {
    const std::uint64_t before = chain.counts.candidates;
    time = advance(chain, arc, time);
    const auto touched = static_cast<double>(chain.counts.candidates - before);
    chain.counts.gradients += touched / settings_.outlook.rows;
    chain.counts.work += 600 + size * (25 + 0.6 * size) + touched * settings_.outlook.touch_cost;
    if (before / candidates_per_pause != chain.counts.candidates / candidates_per_pause)
      co_await chain.pause();
  }
  chain.state.x = arc.position();
  chain.state.potential = NAN;
  chain.state.has_kick = false;
  co_return Info{};
}

void RowBounces::describe(RunRecord& record) const {
  record.events = Events::rows;
  record.has_log_density = false;
  record.settings["budget"] = settings_.budget;
  record.settings["cells"] = settings_.cells;
}

void RowBounces::review(RunRecord& record) const {
  // Unlike the caps of `capped` events these cost no accuracy, so they go by a name of their own.
  const auto guarded = record.counts.extract("caps");
  record.counts["adjusted_turns"] = guarded ? guarded.mapped() : 0;
  if (record.counts.contains("violations")) {
    record.exact = false;
    record.warnings.emplace_back(
        "rate_bound_exceeded",
        "A row's bounce rate passed its bound, or was not a number, so some bounces may have been missed. "
        "Use --method hmc.");
  }
  record.notes.emplace_back(
      "no_log_density",
      "Each draw looked at some of the rows only (rows events, which are exact), so the log density was not "
      "evaluated and lp__ is 0. For lp__, use --method hmc.");
}

}  // namespace halfturn
