// Short runs of the real algorithms, traced for the pictures of docs/algorithms.md.
#include <cmath>
#include <functional>

#include "halfturn/papers.hpp"
#include "kernel/ensemble.hpp"
#include "kernel/papers/picard.hpp"
#include "kernel/papers/proximal.hpp"
#include "kernel/papers/published.hpp"
#include "kernel/papers/recursion.hpp"
#include "studies.hpp"

namespace halfturn::scaling {
namespace {

using Tracer = void (*)(const Target&, const papers::Problem&);

void print_point(double part, const double* point) {
  print_row({{"part", part}, {"x", point[0]}, {"y", point[1]}});
}

void run_chain(const papers::Problem& problem, const std::function<Task<>(Chain&)>& job) {
  Ensemble(problem.model, 1, problem.seed, problem.executor).run([&](Chain& chain) {
    chain.next_iteration();
    return job(chain);
  });
}

void trace_law(const Target& target, const papers::Problem& /*problem*/) {
  for (Index cell = 0; cell < Histogram::cells; cell += 4) {
    print_row({{"x", Histogram::middle(cell)}, {"potential", -std::log(target.law().masses[cell])}});
  }
}

void trace_fors(const Target& /*target*/, const papers::Problem& problem) {
  const Tilt tilt{3, {2}};
  std::vector<double> points(20000);
  papers::fors(problem, tilt, points);
  for (const double x : points)
    print_row({{"x", x}, {"precision", tilt.precision}, {"center", tilt.center[0]}});
}

void trace_half_turns(const Target& /*target*/, const papers::Problem& problem) {
  const std::vector<double> y = {2, 0};
  const ChainSchedule schedule{.eta = 1.5, .events = Events::bound};
  std::vector<double> points;
  for (int k = 0; k < 50; ++k) points.insert(points.end(), {0.2, -0.6});
  std::vector<papers::Path> paths;
  papers::half_turn(problem, schedule, y, points, &paths);
  for (std::size_t k = 0; k < paths.size(); ++k) {
    const papers::Path& path = paths[k];
    for (const auto& [time, x, p] : path.waypoints) {
      print_row({{"part", k},
                 {"time", time},
                 {"x", x[0]},
                 {"y", x[1]},
                 {"px", p[0]},
                 {"py", p[1]},
                 {"cx", path.center[0]},
                 {"cy", path.center[1]},
                 {"ux", y[0]},
                 {"uy", y[1]},
                 {"eta", schedule.eta}});
    }
  }
}

/// The published chain, and the plain proximal sampler that always resamples.
void trace_chains(const Target& target, const papers::Problem& problem) {
  ChainSchedule schedule = chain_schedule(problem.curvature, target.dimension(), 0.01);
  for (const int part : {0, 1}) {
    if (part == 1) schedule.resampling = 1;
    const PublishedKernel kernel(problem.curvature, schedule, 0.01);
    run_chain(problem, [&](Chain& chain) -> Task<> {
      chain.state.x = target.draw(chain.random);
      for (int step = 0; step < 200; ++step) {
        print_point(part, chain.state.x.data());
        co_await kernel.step(chain);
      }
    });
  }
}

/// The nodes of both layers, phase after phase, with more nodes than the samplers use.
void trace_phases(const Target& /*target*/, const papers::Problem& problem) {
  const Quadrature rule = chebyshev_lobatto(5, 0.9);
  run_chain(problem, [&](Chain& chain) -> Task<> {
    const Potential potential{problem.curvature};
    int layer = 0;
    const Forces forces = [&](const Vector& nodes) {
      for (Index k = 0; k < nodes.size(); k += 2) print_point(layer, nodes.data() + k);
      ++layer;
      return smoothed_forces(chain, potential, 0.1, 1e-3, nodes);
    };
    Vector x = Eigen::Vector2d(-3, 2);
    Vector momentum = Eigen::Vector2d(1, 2);
    for (int phase = 0; phase < 4; ++phase) co_await picard_phase(rule, 1, forces, x, momentum, chain.random);
  });
}

void trace_recursion(const Target& /*target*/, const papers::Problem& problem) {
  run_chain(problem, [&](Chain& chain) -> Task<> {
    Potential potential{problem.curvature};
    while (potential.tilt.precision < fors_precision(problem.curvature, 1, 0.01)) {
      co_await tighten_tilt(chain, potential, 0.01, chain.state.x);
      print_row({{"precision", potential.tilt.precision}, {"center", potential.tilt.center[0]}});
    }
  });
}

/// x and y in turn, from far away.
void trace_outer_sampler(const Target& /*target*/, const papers::Problem& problem) {
  run_chain(problem, [&](Chain& chain) -> Task<> {
    Vector x = Eigen::Vector2d(-9, -7);
    for (int iteration = 0; iteration < 16; ++iteration) {
      print_point(0, x.data());
      const Tilt tilt = co_await outer_iteration(chain, problem.curvature, x);
      print_point(1, tilt.center.data());
    }
  });
}

}  // namespace

void trace_picture(const Target& target, const std::string& name) {
  const std::map<std::string, Tracer> tracers = {{"law", trace_law},
                                                 {"fors", trace_fors},
                                                 {"half-turn", trace_half_turns},
                                                 {"chain", trace_chains},
                                                 {"phase", trace_phases},
                                                 {"recursion", trace_recursion},
                                                 {"outer", trace_outer_sampler}};
  const Density model = target.model();
  tracers.at(name)(target, {model, target.curvature(), 1});
}

}  // namespace halfturn::scaling
