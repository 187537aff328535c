// A run's options, and the run.
#include "bindings.hpp"
#include "halfturn/sample.hpp"
#include "halfturn/stored_run.hpp"
#include "result.hpp"
#include "watch.hpp"

namespace halfturn::python {
namespace {

Options read_options(const nb::kwargs& given) {
  const auto read = [&]<class Value>(const char* name, Value& target, const char* expected) {
    if (given.contains(name)) target = convert<Value>(given[name], name, expected);
  };
  const auto text = [&](const char* name) {
    std::string value = "auto";
    read(name, value, "text");
    return value;
  };
  constexpr const char* count = "a whole number that is not negative";
  constexpr const char* number = "a number";
  Options options{.method = parse_method(text("method")),
                  .start = parse_start(text("start")),
                  .events = parse_events(text("events"))};
  read("chains", options.chains, count);
  read("draws", options.draws, count);
  read("thin", options.thin, count);
  read("keep", options.keep, "a name or a list of names");
  read("until_ess", options.until_ess, number);
  read("warmup", options.warmup, count);
  read("threads", options.threads, count);
  read("seed", options.seed, count);
  read("max_depth", options.max_depth, count);
  read("target_accept", options.target_accept, number);
  read("init", options.init, "a list of JSON texts");
  read("init_radius", options.init_radius, number);
  read("epsilon", options.epsilon, number);
  read("alpha", options.alpha, number);
  read("beta", options.beta, number);
  validate(options);
  return options;
}

/// Watches `work`, which takes an executor and a Progress. `show` is given the warm-up transitions of each
/// chain, the draws so far and the draws wanted.
template <class Work>
auto watch_run(std::size_t threads, const nb::callable& show, Work work) {
  Progress progress;
  Watch watch(threads, [&] {
    show(progress.warmup_transitions.load(), progress.draws.load(), progress.wanted.load());
  });
  return watch.run([&](Executor& pool) {
    auto result = work(pool, &progress);
    // A Ctrl-C that came too late to stop the run is taken here, where it cannot lose the draws.
    watch.keep_going();
    return result;
  });
}

Result run(const Model& model, const Options& options, const nb::callable& show) {
  return watch_run(options.threads, show, [&](Executor& pool, Progress* progress) {
    return Result(sample(model, options, pool, progress), pool);
  });
}

/// A claim that Python can end at a known moment.
struct Stored {
  std::optional<StoredRun> run;
};

std::pair<Result, std::string> run_stored(Stored& self, const Model& model, const Options& options,
                                          const nb::callable& show) {
  return watch_run(options.threads, show, [&](Executor& pool, Progress* progress) {
    auto [fit, summary, unsaved] = self.run.value().sample(model, pool, progress);
    return std::pair(Result(std::move(fit), std::move(summary)), std::move(unsaved));
  });
}

void bind_recipe(nb::module_& module) {
  nb::class_<Recipe> recipe(module, "Recipe");
  // A path need not be UTF-8.
  for (const auto& [name, member] : {std::pair("data", &Recipe::data), std::pair("model", &Recipe::model)}) {
    recipe.def_prop_rw(
        name,
        [path = member](const Recipe& self) {
          return nb::steal(PyUnicode_DecodeFSDefault((self.*path).c_str()));
        },
        [path = member](Recipe& self, const std::filesystem::path& value) { self.*path = value; });
  }
  recipe.def(nb::init())
      .def_rw("regression", &Recipe::regression)
      .def_rw("prior_only", &Recipe::prior_only)
      .def_rw("include_paths", &Recipe::include_paths)
      .def_rw("seed", &Recipe::seed)
      .def_prop_rw(
          "encoding", [](const Recipe& self) { return self.table.encoding; },
          [](Recipe& self, std::string encoding) { self.table.encoding = std::move(encoding); })
      .def_prop_rw(
          "keep_totals", [](const Recipe& self) { return self.table.keep_totals; },
          [](Recipe& self, bool keep) { self.table.keep_totals = keep; })
      .def_prop_ro("engine", [](const Recipe& self) { return std::string(to_string(self.engine)); })
      .def("read_table", [](const Recipe& self, const Options& options) {
        const TableOptions table = make_table_options(self.regression.value(), self.table);
        return Watch(options.threads).run([&](Executor& pool) { return read_table(self.data, table, pool); });
      });
}

void bind_stored_run(nb::module_& module) {
  using Path = std::filesystem::path;
  nb::class_<Stored>(module, "StoredRun")
      .def(nb::init())
      .def("begin", [](Stored& self, const Path& folder, const Options& options, bool overwrite,
                       const Recipe& recipe) { self.run.emplace(folder, options, overwrite, recipe); })
      .def("reopen",
           [](Stored& self, const Path& folder, const Options& options, bool draws_given) {
             self.run.emplace(folder).extend(draws_given ? std::optional(options.draws) : std::nullopt,
                                             options.until_ess);
           })
      .def_prop_ro("chains", [](const Stored& self) { return self.run.value().options().chains; })
      .def(
          "find_recipe",
          [](Stored& self, const std::optional<std::string>& data, const std::optional<Path>& model) {
            return self.run.value().find_recipe(data, model);
          },
          nb::arg().none(), nb::arg().none())
      .def("sample", run_stored)
      .def("close", [](Stored& self) { self.run.reset(); });
}

}  // namespace

void bind_sampling(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def("__init__",
           [](Options* self, const nb::kwargs& given) { new (self) Options(read_options(given)); })
      .def_ro("chains", &Options::chains);
  module.def("sample", run);
  bind_recipe(module);
  bind_stored_run(module);
}

}  // namespace halfturn::python
