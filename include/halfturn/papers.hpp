// The algorithms of arXiv:2609.06905 (proximal BPS) and arXiv:2609.06906 (smoothed Picard HMC), one call
// each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "halfturn/executor.hpp"
#include "halfturn/model.hpp"
#include "halfturn/schedules.hpp"
#include "halfturn/tilt.hpp"

/// These calls work in the model's own coordinates and ask it for gradients only. `points` holds any number
/// of points one after another: each is an independent chain, moved in place, and the model sees them in
/// batches. Bad arguments throw InputError. A broken assumption throws SamplingError, which names it.
namespace halfturn::papers {

struct Problem {
  const Model& model;
  Curvature curvature;
  /// Equal seeds give equal random numbers, so give each call in a sequence its own.
  std::uint64_t seed = 0;
  Executor& executor = serial_executor();
};

/// What a call did, summed over its points.
struct Tally {
  std::uint64_t gradients = 0;
  std::uint64_t bounces = 0;
  std::uint64_t candidates = 0;  ///< Times at which a bounce was considered.
  std::uint64_t caps = 0;        ///< Candidates at which the rate passed its cap: a source of bias.
  std::uint64_t estimates = 0;   ///< Estimates that FORS made.
  std::uint64_t clips = 0;       ///< Those that it clipped: a source of bias.
  std::uint64_t violations = 0;  ///< Times that a curvature bound, not promised, proved wrong.
};

/// Moves each point y to within `tolerance` of the minimum of V(x) + |x - y|^2 / (2 eta), for eta < 1 / beta.
Tally proximal_query(const Problem& problem, double eta, double tolerance, std::span<double> points);

/// Overwrites `points` with draws from the tilted law by FORS. Clips are rare from fors_precision() upwards.
Tally fors(const Problem& problem, const Tilt& tilt, std::span<double> points);

/// The state just after a bounce, or at either end of a half-turn.
struct Waypoint {
  double time = 0;
  std::vector<double> position;
  std::vector<double> momentum;
};

/// From each waypoint (x, p), the position a time t later is center + (x - center) cos t + scale p sin t.
struct Path {
  std::vector<double> reference;
  std::vector<double> center;
  double scale = 0;
  std::vector<Waypoint> waypoints;
};

/// One half-turn of each point given `y`, around a reference point that FORS draws. It is reversible for the
/// law tilted by (1 / eta, y). `paths`, if given, gets one path for each point.
Tally half_turn(const Problem& problem, const ChainSchedule& schedule, std::span<const double> y,
                std::span<double> points, std::vector<Path>* paths = nullptr);

/// `steps` steps of the published chain: reflect y, then resample x or take a half-turn.
Tally proximal_bps(const Problem& problem, const ChainSchedule& schedule, std::size_t steps,
                   std::span<double> points);

/// The schedule's phases, with no accept step. `momenta`, as many as `points`, are standard normal at
/// stationarity.
Tally picard_phases(const Problem& problem, const PicardSchedule& schedule, std::span<double> points,
                    std::span<double> momenta);

/// Each of the four calls below first descends from each point towards the mode, and leaves a draw there.

/// Algorithm 3.2: Picard phases, then one draw that removes their smoothing.
Tally smoothed_picard_hmc(const Problem& problem, double epsilon, std::span<double> points);

/// Algorithm 3.3: a draw from the law under any tilt, the empty one included.
Tally recursive_rgo(const Problem& problem, const Tilt& tilt, double epsilon, std::span<double> points);

/// Algorithm 3.4: the outer proximal sampler, whose result is a warm start.
Tally warm_start(const Problem& problem, std::span<double> points);

/// The whole pipeline: the warm start, then the published chain with capped events.
Tally published_pipeline(const Problem& problem, double epsilon, std::span<double> points);

}  // namespace halfturn::papers
