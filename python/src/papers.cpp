// The papers' algorithms for halfturn.papers, whose dataclasses arrive as objects and leave as tuples.
#include "halfturn/papers.hpp"

#include <cstdint>

#include "bindings.hpp"
#include "watch.hpp"

namespace halfturn::python {
namespace {

using papers::Problem;
using Points = Array<double>;

double number(nb::handle owner, const char* name) {
  return convert<double>(owner.attr(name), name, "a number");
}

std::size_t count(nb::handle owner, const char* name) {
  return convert<std::size_t>(owner.attr(name), name, "a whole number that is not negative");
}

std::vector<double> numbers(nb::handle owner, const char* name) {
  const nb::object array = nb::module_::import_("halfturn._arrays")
                               .attr("real_array")(owner.attr(name), "'" + std::string(name) + "'");
  const auto values = span_of(nb::cast<Array<const double>>(array));
  return {values.begin(), values.end()};
}

Tilt read_tilt(nb::handle tilt) { return {number(tilt, "precision"), numbers(tilt, "center")}; }

ChainSchedule read_chain(nb::handle schedule) {
  return {.eta = number(schedule, "eta"),
          .resampling = number(schedule, "resampling"),
          .events = parse_events(convert<std::string>(schedule.attr("events"), "events", "text")),
          .cap = number(schedule, "cap"),
          .relaxation = count(schedule, "relaxation"),
          .burn_in = count(schedule, "burn_in")};
}

PicardSchedule read_picard(nb::handle schedule) {
  const nb::object rule = schedule.attr("quadrature");
  return {.quadrature = {number(rule, "step"), numbers(rule, "nodes"), numbers(rule, "layer_weights"),
                         numbers(rule, "position_weights"), numbers(rule, "momentum_weights")},
          .smoothing = number(schedule, "smoothing"),
          .tolerance = number(schedule, "tolerance"),
          .phases = count(schedule, "phases")};
}

nb::object fields(const Quadrature& rule) {
  const std::size_t size = rule.nodes.size();
  return nb::make_tuple(rule.step, to_numpy(rule.nodes), to_numpy(rule.layer_weights, {size, size}),
                        to_numpy(rule.position_weights), to_numpy(rule.momentum_weights));
}

nb::object fields(const papers::Path& path) {
  nb::list waypoints;
  for (const papers::Waypoint& each : path.waypoints) {
    waypoints.append(nb::make_tuple(each.time, to_numpy(each.position), to_numpy(each.momentum)));
  }
  return nb::make_tuple(to_numpy(path.reference), to_numpy(path.center), path.scale, waypoints);
}

struct Call {
  const Model& model;
  Curvature curvature;
  std::uint64_t seed;

  /// Calls algorithm(problem, arguments...) without the interpreter lock, and returns the tally's fields.
  template <class Algorithm, class... Arguments>
  nb::object operator()(Algorithm algorithm, const Arguments&... arguments) const {
    const papers::Tally tally = Watch(0).run(
        [&](Executor& pool) { return algorithm(Problem{model, curvature, seed, pool}, arguments...); });
    return nb::make_tuple(tally.gradients, tally.bounces, tally.candidates, tally.caps, tally.estimates,
                          tally.clips, tally.violations);
  }
};

nb::object half_turn(const Call& call, const Points& x, const Array<const double>& y, nb::handle schedule,
                     bool traced) {
  std::vector<papers::Path> paths;
  const nb::object tally =
      call(papers::half_turn, read_chain(schedule), span_of(y), span_of(x), traced ? &paths : nullptr);
  nb::list found;
  for (const papers::Path& path : paths) found.append(fields(path));
  return nb::make_tuple(tally, found);
}

void bind_algorithms(nb::module_& module) {
  nb::class_<Call>(module, "Call")
      .def(
          "__init__",
          [](Call* self, const Model& model, double alpha, double beta, std::uint64_t seed) {
            new (self) Call{model, {alpha, beta}, seed};
          },
          nb::keep_alive<1, 2>())
      .def("half_turn", half_turn)
      .def("proximal_query",
           [](const Call& call, const Points& y, double eta, double tolerance) {
             return call(papers::proximal_query, eta, tolerance, span_of(y));
           })
      .def("fors", [](const Call& call, const Points& x,
                      nb::handle tilt) { return call(papers::fors, read_tilt(tilt), span_of(x)); })
      .def("proximal_bps",
           [](const Call& call, const Points& x, nb::handle schedule, std::size_t steps) {
             return call(papers::proximal_bps, read_chain(schedule), steps, span_of(x));
           })
      .def("picard_phases",
           [](const Call& call, const Points& x, const Points& p, nb::handle schedule) {
             return call(papers::picard_phases, read_picard(schedule), span_of(x), span_of(p));
           })
      .def("smoothed_picard_hmc",
           [](const Call& call, const Points& x, double epsilon) {
             return call(papers::smoothed_picard_hmc, epsilon, span_of(x));
           })
      .def("recursive_rgo",
           [](const Call& call, const Points& x, nb::handle tilt, double epsilon) {
             return call(papers::recursive_rgo, read_tilt(tilt), epsilon, span_of(x));
           })
      .def("warm_start",
           [](const Call& call, const Points& x) { return call(papers::warm_start, span_of(x)); })
      .def("published_pipeline", [](const Call& call, const Points& x, double epsilon) {
        return call(papers::published_pipeline, epsilon, span_of(x));
      });
}

}  // namespace

void bind_papers(nb::module_& module) {
  bind_algorithms(module);
  module.def("observe", [](nb::handle tilt, const Array<const double>& y, double variance) {
    const Tilt updated = read_tilt(tilt).observe(span_of(y), variance);
    return nb::make_tuple(updated.precision, to_numpy(updated.center));
  });
  module.def("chebyshev_lobatto",
             [](std::size_t size, double step) { return fields(chebyshev_lobatto(size, step)); });
  module.def("picard_schedule", [](double alpha, double beta, std::size_t dimension, double epsilon) {
    const PicardSchedule schedule = picard_schedule({alpha, beta}, dimension, epsilon);
    return nb::make_tuple(fields(schedule.quadrature), schedule.smoothing, schedule.tolerance,
                          schedule.phases);
  });
  module.def("chain_schedule", [](double alpha, double beta, std::size_t dimension, double epsilon) {
    const ChainSchedule schedule = chain_schedule({alpha, beta}, dimension, epsilon);
    return nb::make_tuple(schedule.eta, schedule.resampling, to_string(schedule.events), schedule.cap,
                          schedule.relaxation, schedule.burn_in);
  });
  module.def("fors_precision", [](double alpha, double beta, std::size_t dimension, double epsilon) {
    return fors_precision({alpha, beta}, dimension, epsilon);
  });
}

}  // namespace halfturn::python
