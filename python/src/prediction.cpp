// Predictions, leave-one-out and the report.

#include "bindings.hpp"
#include "halfturn/loo.hpp"
#include "halfturn/predict.hpp"
#include "halfturn/prior_predictive.hpp"
#include "halfturn/report.hpp"
#include "result.hpp"
#include "watch.hpp"

namespace halfturn::python {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* whole = "a whole number that is not negative";

/// Takes the caller's table, or else reads the fit's own.
Table take_table(const Fit& fit, Table* table, Executor& pool) {
  return table != nullptr ? std::move(*table) : read_fitted_data(fit, pool);
}

Predictor make_predictor(const Result& result, Table* table, bool fitted, const nb::dict& given) {
  const PredictOptions options{
      .new_groups = parse_new_groups(convert<std::string>(given["new_groups"], "new_groups", "text")),
      .groups = convert<bool>(given["groups"], "groups", "True or False"),
      .observed = convert<bool>(given["observed"], "observed", "True or False"),
      .trials = convert<std::string>(given["trials"], "trials", "a column's name"),
      .draws = convert<std::size_t>(given["draws"], "draws", whole),
      .seed = convert<std::optional<std::uint64_t>>(given["seed"], "seed", whole)};
  return Watch(0).run([&](Executor& pool) {
    if (fitted && table != nullptr) require_fitted_data(result.fit, *table);
    return Predictor(result.fit, take_table(result.fit, table, pool), options, pool);
  });
}

template <class Figure>
nb::object tabulate(std::size_t count, Figure figure) {
  std::vector<double> values(count);
  for (std::size_t k = 0; k < count; ++k) values[k] = static_cast<double>(figure(k));
  return to_numpy(values);
}

nb::tuple summarise(const Predictor& self, const Texts& names, double interval) {
  std::vector<Quantity> quantities(names.size());
  std::ranges::transform(names, quantities.begin(), parse_quantity);
  const Predictions result =
      Watch(0).run([&](Executor& pool) { return predict(self, quantities, interval, pool); });
  return nb::make_tuple(result.columns, to_numpy(result.values, {self.rows(), result.columns.size()}),
                        result.category_column);
}

void bind_predictor(nb::module_& module) {
  nb::class_<Predictor>(module, "Predictor")
      .def_prop_ro("rows",
                   [](const Predictor& self) {
                     return tabulate(self.rows(), [&](std::size_t row) { return self.table_row(row); });
                   })
      .def_prop_ro("observed",
                   [](const Predictor& self) {
                     return tabulate(self.rows(),
                                     [&](std::size_t row) { return self.observed(row).response; });
                   })
      .def_prop_ro("table_rows", &Predictor::table_rows)
      .def_prop_ro("draws", &Predictor::draws)
      .def_prop_ro("notes", [](const Predictor& self) { return convert_messages(self.notes()); })
      .def_prop_ro("label", &Predictor::response_label)
      .def_prop_ro("categories", &Predictor::categories)
      .def_prop_ro("discrete", &Predictor::discrete)
      .def("outputs",
           [](const Predictor& self, std::string_view name) { return self.outputs(parse_quantity(name)); })
      .def("summarise", summarise)
      .def("fill", [](const Predictor& self, std::string_view name, const Array<double>& values) {
        Watch(0).run([&](Executor& pool) {
          self.fill(parse_quantity(name), span_of(values), pool);
          return true;
        });
      });
  module.def("predictor", make_predictor, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("is_regression", [](const Result& result) { return is_regression(result.fit); });
  module.def("is_prior", [](const Result& result) { return result.fit.model.name == prior_model_name; });
  module.def("prediction_columns", [](const Result& result) { return prediction_columns(result.fit); });
  module.def("read_prediction_table",
             [](const Result& result, const std::filesystem::path& path, const Texts& more,
                const std::string& encoding, bool is_fitted_table) {
               const TableOptions options =
                   make_prediction_table_options(result.fit, {.encoding = encoding}, more, is_fitted_table);
               return Watch(0).run([&](Executor& pool) { return read_table(path, options, pool); });
             });
}

Loo leave_out(const Result& result, Table* table, const std::string& variable,
              std::optional<double> efficiency) {
  const LooOptions options{variable, efficiency};
  return Watch(0).run([&](Executor& pool) {
    return table != nullptr ? loo(result.fit, std::move(*table), options, pool)
                            : loo(result.fit, options, pool);
  });
}

void bind_loo(nb::module_& module) {
  nb::class_<Loo>(module, "Loo")
      .def("text", [](const Loo& self) { return to_text(self); })
      .def("json", [](const Loo& self) { return to_json(self); })
      .def("points", [](const Loo& self) {
        const auto column = [&](auto member) {
          return tabulate(self.points.size(), [&](std::size_t k) { return self.points[k].*member; });
        };
        return nb::make_tuple(column(&LooPoint::row), column(&LooPoint::elpd), column(&LooPoint::p),
                              column(&LooPoint::pareto_k));
      });
  module.def("loo", leave_out, nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none());
  module.def("compare",
             [](const std::vector<Loo>& fits, const Texts& names) { return to_json(compare(fits, names)); });
}

/// The page, as bytes since a file's column names need not be UTF-8, and the notes.
nb::tuple report(const Result& result, Table* table, const nb::dict& given) {
  const auto text = [&](const char* name) { return convert<std::string>(given[name], name, "text"); };
  ReportOptions options{.title = text("title"),
                        .parameters = convert<Texts>(given["parameters"], "parameters", "a list of names"),
                        .data_json = text("data"),
                        .replicates = text("replicates"),
                        .observed = text("observed"),
                        .loo = convert<bool>(given["loo"], "loo", "True or False")};
  if (table != nullptr) options.table = std::move(*table);
  const Report page = Watch(0).run(
      [&](Executor& pool) { return make_report(result.fit, result.summary, std::move(options), pool); });
  return nb::make_tuple(nb::bytes(page.html.data(), page.html.size()), convert_messages(page.notes));
}

}  // namespace

void bind_prediction(nb::module_& module) {
  bind_predictor(module);
  bind_loo(module);
  module.attr("report_opening") = report_opening;
  module.def("report", report, nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace halfturn::python
