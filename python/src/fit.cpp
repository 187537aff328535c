// A fit's draws, record and summary as Python sees them, and its folder.
#include <nanobind/stl/map.h>

#include <array>
#include <cstdint>

#include "bindings.hpp"
#include "halfturn/output.hpp"
#include "result.hpp"
#include "watch.hpp"

namespace halfturn::python {
namespace {

/// (chain, draw, statistics and columns), in the store's own memory.
nb::ndarray<nb::numpy, const double> view_draws(const Result& result) {
  static constexpr double nothing = 0;
  const Draws& draws = result.fit.draws;
  return {
      draws.length() == 0 ? &nothing : draws.row(0, 0).data(),
      {draws.chains(), draws.length(), draws.row_stride()},
      nb::handle(),
      {static_cast<std::int64_t>(draws.chain_stride()), static_cast<std::int64_t>(draws.row_stride()), 1}};
}

template <class Name>
std::vector<std::string> name_columns(const Result& result, Name name) {
  std::vector<std::string> names;
  for (const Column& column : result.fit.draws.columns()) names.push_back(std::invoke(name, column));
  return names;
}

nb::dict summary_figures(const Result& result) {
  using Figure = std::pair<const char*, double ColumnSummary::*>;
  const std::array<Figure, 10> figures = {
      {{"mean", &ColumnSummary::mean},
       {"sd", &ColumnSummary::sd},
       {"q5", &ColumnSummary::q5},
       {"median", &ColumnSummary::median},
       {"q95", &ColumnSummary::q95},
       {"mcse_mean", &ColumnSummary::mcse_mean},
       {"mcse_sd", &ColumnSummary::mcse_sd},
       {"ess_bulk", &ColumnSummary::ess_bulk},
       {"ess_tail", &ColumnSummary::ess_tail},
       {result.fit.run.superchains == 0 ? "rhat" : "nested_rhat", &ColumnSummary::rhat}}};
  nb::dict table;
  for (const auto& [name, member] : figures) {
    std::vector<double> values;
    values.reserve(result.summary.columns.size());
    for (const ColumnSummary& column : result.summary.columns) values.push_back(column.*member);
    table[name] = to_numpy(values);
  }
  return table;
}

nb::dict by_phase(const ByPhase& amount) {
  nb::dict phases;
  phases["warmup"] = amount.warmup;
  phases["sampling"] = amount.sampling;
  return phases;
}

template <class Enum>
nb::object name_or_none(Enum value) {
  return value == Enum::automatic ? nb::none() : nb::cast(to_string(value));
}

/// The fields of halfturn.Run.
nb::dict run_record(const Result& result) {
  const RunRecord& run = result.fit.run;
  nb::dict record;
  record["complete"] = run.complete;
  record["method"] = name_or_none(run.method);
  record["events"] = name_or_none(run.events);
  record["start"] = name_or_none(run.start);
  record["exact"] = run.exact;
  record["seed"] = run.seed;
  record["reference"] = run.reference;
  record["warmup_transitions"] = run.warmup_transitions;
  record["transitions_per_draw"] = run.transitions_per_draw;
  record["thin"] = run.thin;
  record["max_depth"] = run.max_depth;
  record["superchains"] = run.superchains;
  record["settings"] = run.settings;
  record["counts"] = run.counts;
  record["gradients"] = by_phase(run.gradients);
  record["seconds"] = by_phase(run.seconds);
  return record;
}

/// The fields of halfturn.Diagnostics.
nb::dict convert_diagnostics(const Result& result) {
  const Summary& summary = result.summary;
  nb::dict diagnostics;
  diagnostics["transitions"] = summary.transitions;
  diagnostics["divergences"] = summary.divergences;
  diagnostics["cleared_divergences"] =
      summary.transitions.transform([&](auto) { return summary.cleared_divergences; });
  diagnostics["max_depth_hits"] = summary.max_depth_hits;
  diagnostics["bfmi"] = summary.bfmi;
  return diagnostics;
}

void bind_result(nb::module_& module) {
  nb::class_<Result>(module, "Result")
      .def_prop_ro("draws", view_draws, nb::rv_policy::reference_internal)
      .def_prop_ro("columns", [](const Result& self) { return name_columns(self, &Column::name); })
      .def_prop_ro("labels", [](const Result& self) { return name_columns(self, &Column::label); })
      .def_prop_ro("names", [](const Result& self) { return name_columns(self, display_name); })
      .def_prop_ro("figures", summary_figures)
      .def_prop_ro("run", run_record)
      .def_prop_ro("diagnostics", convert_diagnostics)
      .def_prop_ro("diagnostic_notes",
                   [](const Result& self) { return convert_messages(self.summary.notes); })
      .def_prop_ro("model_json", [](const Result& self) { return self.fit.model.json; })
      .def_prop_ro("model_notes", [](const Result& self) { return convert_messages(self.fit.model.notes); })
      .def_prop_ro("run_notes", [](const Result& self) { return convert_messages(self.fit.run.notes); })
      .def_prop_ro("warnings", [](const Result& self) { return convert_messages(self.summary.warnings); })
      .def("text", [](const Result& self) { return to_text(self.fit, self.summary); });
}

void bind_folder(nb::module_& module) {
  module.def("save", [](const Result& result, const std::filesystem::path& path, bool overwrite) {
    const nb::gil_scoped_release unlocked;
    OutputFolder(path, overwrite).save(result.fit, result.summary, *make_thread_pool());
  });
  module.def("load", [](const std::filesystem::path& path) {
    return Watch(0).run([&](Executor& pool) { return Result(load(path, pool), pool); });
  });
  module.def("load_chains", [](const std::vector<std::filesystem::path>& files) {
    return Watch(0).run([&](Executor& pool) { return Result(load_chains(files, pool), pool); });
  });
}

}  // namespace

void bind_fit(nb::module_& module) {
  module.attr("statistic_names") = std::vector<std::string>(statistic_names.begin(), statistic_names.end());
  bind_result(module);
  bind_folder(module);
}

}  // namespace halfturn::python
