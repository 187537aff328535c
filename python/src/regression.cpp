// Tables filled from Python's arrays, and the regressions made of them.
#include "halfturn/regression.hpp"

#include <cstdint>

#include "bindings.hpp"
#include "halfturn/options.hpp"
#include "halfturn/prior_predictive.hpp"
#include "halfturn/table.hpp"
#include "watch.hpp"

namespace halfturn::python {
namespace {

using Codes = Array<const std::int32_t>;
using Texts = std::vector<std::string>;

template <class Value>
std::vector<Value> to_vector(const Array<const Value>& array) {
  return {array.data(), array.data() + array.size()};
}

void bind_table(nb::module_& module) {
  nb::class_<Table>(module, "Table")
      .def(nb::init())
      .def_rw("skipped", &Table::skipped)
      .def("set_keep_totals", [](Table& table, bool keep) { table.source.options.keep_totals = keep; })
      .def("add_numeric",
           [](Table& table, std::string name, const Array<const double>& values, std::string cells) {
             table.columns.push_back(TableColumn::numeric(std::move(name), to_vector(values)));
             table.columns.back().cells = std::move(cells);
           })
      .def("add_logical",
           [](Table& table, std::string name, const Codes& codes) {
             table.columns.push_back(TableColumn::logical(std::move(name), to_vector(codes)));
           })
      .def("add_categorical",
           [](Table& table, std::string name, const Codes& codes, Texts levels, bool is_ordered) {
             table.columns.push_back(
                 TableColumn::categorical(std::move(name), to_vector(codes), std::move(levels)));
             table.columns.back().is_ordered = is_ordered;
           })
      .def("add_text", [](Table& table, std::string name, const Codes& codes, Texts texts) {
        table.columns.push_back(TableColumn::text(std::move(name), to_vector(codes), std::move(texts)));
      });
}

}  // namespace

void bind_regression(nb::module_& module) {
  bind_table(module);
  nb::class_<RegressionOptions>(module, "Regression")
      .def("__init__",
           [](RegressionOptions* self, const nb::kwargs& given) {
             const auto text = [&](const char* name) {
               return convert<std::string>(given[name], name, "text");
             };
             new (self) RegressionOptions{
                 .formula = text("formula"),
                 .family = text("family"),
                 .link = text("link"),
                 .weights = text("weights"),
                 .priors = convert<Texts>(given["prior"], "prior", "a dict or a list of texts"),
                 .prior_scale = convert<double>(given["prior_scale"], "prior_scale", "a number")};
           })
      .def("columns", [](const RegressionOptions& self) { return regression_columns(self); })
      .def("model", [](const RegressionOptions& self, Table& table, const Options& options, bool prior) {
        return Watch(options.threads).run([&](Executor& pool) {
          return (prior ? make_regression_prior : make_regression)(std::move(table), self, pool);
        });
      });
}

}  // namespace halfturn::python
