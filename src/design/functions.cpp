// The functions that a formula can call, but for poly(), cbind() and those on factors.
#include "design/functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/collective.hpp"
#include "base/text.hpp"
#include "design/factors.hpp"
#include "design/statistics.hpp"

namespace halfturn {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

struct MathFunction {
  std::string_view name;
  double (*apply)(double);
};

constexpr MathFunction math_functions[] = {{"log2", std::log2},
                                           {"log10", std::log10},
                                           {"log1p", std::log1p},
                                           {"exp", std::exp},
                                           {"expm1", std::expm1},
                                           {"sqrt", std::sqrt},
                                           {"abs", std::fabs},
                                           {"floor", std::floor},
                                           {"ceiling", std::ceil},
                                           {"trunc", std::trunc},
                                           {"sin", std::sin},
                                           {"cos", std::cos},
                                           {"tan", std::tan},
                                           {"asin", std::asin},
                                           {"acos", std::acos},
                                           {"atan", std::atan},
                                           {"sinh", std::sinh},
                                           {"cosh", std::cosh},
                                           {"tanh", std::tanh},
                                           {"asinh", std::asinh},
                                           {"acosh", std::acosh},
                                           {"atanh", std::atanh},
                                           {"sign", [](double x) { return x > 0   ? 1
                                                                          : x < 0 ? -1
                                                                                  : x; }},
                                           {"plogis", [](double x) { return 1 / (1 + std::exp(-x)); }},
                                           {"qlogis", [](double p) { return std::log(p / (1 - p)); }}};

TableColumn identity(Evaluation& evaluation, const Expression& call) {
  return evaluation.value(*evaluation.arguments(call, 1, {"x"})[0]);
}

TableColumn logarithm(Evaluation& evaluation, const Expression& call) {
  const auto arguments = evaluation.arguments(call, 1, {"x", "base"});
  const double unit = arguments[1] != nullptr ? std::log(evaluation.scalar(*arguments[1])) : 1;
  std::vector<double> values = evaluation.numbers(*arguments[0]);
  for (double& value : values) value = std::log(value) / unit;
  return TableColumn::numeric("", std::move(values));
}

TableColumn rounded(Evaluation& evaluation, const Expression& call) {
  const auto arguments = evaluation.arguments(call, 1, {"x", "digits"});
  const double unit = arguments[1] != nullptr ? std::pow(10, evaluation.scalar(*arguments[1])) : 1;
  std::vector<double> values = evaluation.numbers(*arguments[0]);
  for (double& value : values) value = std::nearbyint(value * unit) / unit;
  return TableColumn::numeric("", std::move(values));
}

TableColumn convert_to_numbers(Evaluation& evaluation, const Expression& call) {
  const Expression& x = *evaluation.arguments(call, 1, {"x"})[0];
  TableColumn value = evaluation.value(x);
  std::vector<double> values = is_factor_call(x)           ? get_level_numbers(evaluation, value, call)
                               : x.is_call("as.character") ? parse_levels(value)
                                                           : evaluation.numbers(std::move(value), x);
  if (call.text == "as.integer")
    std::ranges::transform(values, values.begin(), [](double number) { return std::trunc(number); });
  return TableColumn::numeric("", std::move(values));
}

TableColumn extreme(Evaluation& evaluation, const Expression& call) {
  const bool greater = call.text == "pmax";
  const auto choose = [=](double x, double y) { return std::isnan(x) || (greater ? x > y : x < y) ? x : y; };
  if (call.operands.size() < 2) evaluation.arguments(call, 2, {"x", "y"});
  std::vector<double> values{greater ? -INFINITY : INFINITY};
  for (const Expression& operand : call.operands) {
    if (operand.tag == "na.rm")
      evaluation.fail(operand, "rows with a missing value are dropped, so na.rm has no use.");
    values = elementwise(std::move(values), evaluation.numbers(operand), choose);
  }
  return TableColumn::numeric("", std::move(values));
}

TableColumn if_else(Evaluation& evaluation, const Expression& call) {
  const auto arguments = evaluation.arguments(call, 3, {"test", "yes", "no"});
  const std::vector<double> test = evaluation.numbers(*arguments[0]);
  const auto select = [&](std::vector<double> yes, std::vector<double> no) {
    const auto mask = [&](std::vector<double> values, bool taken) {
      return elementwise(std::move(values), test, [=](double value, double condition) {
        return std::isnan(condition) ? undefined : (condition != 0) == taken ? value : 0;
      });
    };
    return elementwise(mask(std::move(yes), true), mask(std::move(no), false), std::plus());
  };
  TableColumn yes = evaluation.value(*arguments[1]);
  TableColumn no = evaluation.value(*arguments[2]);
  const auto is_text = [](const TableColumn& value) {
    return value.type == ColumnType::categorical && value.doubt.empty();
  };
  if (!is_text(yes) && !is_text(no)) {
    std::vector<double> yes_values = evaluation.numbers(std::move(yes), *arguments[1]);
    return TableColumn::numeric(
        "", select(std::move(yes_values), evaluation.numbers(std::move(no), *arguments[2])));
  }
  yes = as_factor(evaluation, std::move(yes), *arguments[1]);
  no = as_factor(evaluation, std::move(no), *arguments[2]);
  SharedCodes shared = encode_together(yes, no);
  return make_sorted_factor(select(std::move(shared.left), std::move(shared.right)),
                            std::move(shared.levels));
}

double summarize(std::string_view statistic, std::vector<double> values, Team& team) {
  if (!any(team, !values.empty())) return undefined;
  if (statistic == "min") return least(team, values);
  if (statistic == "max") return greatest(team, values);
  if (statistic == "median") return median(std::move(values), team);
  DesignColumn moments;
  describe(values, moments, team);
  return statistic == "mean" ? moments.mean : moments.sd;
}

TableColumn summary(Evaluation& evaluation, const Expression& call) {
  const Expression& x = *evaluation.arguments(call, 1, {"x", "na.rm"})[0];
  const auto fit = [&] {
    std::vector<double> values;
    for (TableColumn& column : evaluation.evaluate_columns(x)) {
      std::vector<double> finite = finite_values(evaluation.numbers(std::move(column), x));
      finite.insert(finite.end(), values.begin(), values.end());
      values = std::move(finite);
    }
    return std::vector{summarize(call.text, std::move(values), evaluation.team())};
  };
  return TableColumn::numeric("", evaluation.constants(call, fit));
}

/// A setting of scale() is a number, FALSE for `off`, or TRUE for what `fit` finds.
template <class Fit>
double scale_setting(Evaluation& evaluation, const Expression* setting, double off, const Fit& fit) {
  if (setting == nullptr) return fit();
  const TableColumn value = evaluation.evaluate_single_column(*setting);
  if (value.size() != 1 || value.type == ColumnType::categorical) {
    evaluation.fail(*setting, "this must be TRUE, FALSE or one number.");
  }
  if (value.type == ColumnType::numeric) return value.values[0];
  return value.codes[0] == 1 ? fit() : off;
}

TableColumn scale(Evaluation& evaluation, const Expression& call) {
  const auto arguments = evaluation.arguments(call, 1, {"x", "center", "scale"});
  std::vector<double> values = evaluation.numbers(*arguments[0]);
  const std::vector<double>& constants = evaluation.constants(call, [&] {
    const std::vector<double> finite = finite_values(values);
    DesignColumn moments;
    describe(finite, moments, evaluation.team());
    const std::size_t count = total(evaluation.team(), finite.size());
    const double centre = scale_setting(evaluation, arguments[1], 0, [&] { return moments.mean; });
    // R divides by the root mean square about the centre, which is the sd only if that is the mean.
    const double inflation = std::sqrt(count / std::max(1.0, count - 1.0));
    const double spread = scale_setting(evaluation, arguments[2], 1, [&] {
      return std::hypot(moments.sd, inflation * (moments.mean - centre));
    });
    if (spread == 0) evaluation.fail(call, "a constant cannot be scaled. Leave this term out.");
    return std::vector{centre, spread};
  });
  for (double& value : values) value = (value - constants[0]) / constants[1];
  return TableColumn::numeric("", std::move(values));
}

TableColumn misplaced(Evaluation& evaluation, const Expression& call) {
  evaluation.fail(call, "offset() cannot be used here. Write it as a term of its own.");
}

struct Function {
  std::string_view name;
  TableColumn (*call)(Evaluation&, const Expression&);
};

constexpr Function functions[] = {{"I", identity},
                                  {"log", logarithm},
                                  {"round", rounded},
                                  {"pmin", extreme},
                                  {"pmax", extreme},
                                  {"ifelse", if_else},
                                  {"mean", summary},
                                  {"sd", summary},
                                  {"median", summary},
                                  {"min", summary},
                                  {"max", summary},
                                  {"scale", scale},
                                  {"offset", misplaced},
                                  {"factor", call_factor},
                                  {"as.factor", call_factor},
                                  {"ordered", call_factor},
                                  {"as.ordered", call_factor},
                                  {"relevel", call_relevel},
                                  {"as.character", call_as_character},
                                  {"as.numeric", convert_to_numbers},
                                  {"as.integer", convert_to_numbers}};

}  // namespace

TableColumn call_function(Evaluation& evaluation, const Expression& call) {
  std::vector<std::string_view> names{"poly", "cbind"};
  for (const Function& function : functions) {
    if (function.name == call.text) return function.call(evaluation, call);
    names.push_back(function.name);
  }
  for (const MathFunction& function : math_functions) {
    names.push_back(function.name);
    if (function.name != call.text) continue;
    std::vector<double> values = evaluation.numbers(*evaluation.arguments(call, 1, {"x"})[0]);
    std::ranges::transform(values, values.begin(), function.apply);
    return TableColumn::numeric("", std::move(values));
  }
  evaluation.fail(call,
                  fmt::format("there is no function {}. The nearest are {}.", quote(call.text),
                              call.text == "C" ? "'factor', 'relevel'" : nearest_names(call.text, names)));
}

}  // namespace halfturn
