// Reads a regression's record, and finds the table that it names.
#include "predict/record.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "design/apply.hpp"
#include "halfturn/error.hpp"
#include "halfturn/predict.hpp"
#include "halfturn/prior_predictive.hpp"
#include "table/origin.hpp"

namespace halfturn {
namespace prediction {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EffectRecord, effect, predictor, sd, variable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CorrelationRecord, first, second, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GroupRecord, effects, correlations)

void refuse_damaged(const std::string& reason) {
  throw InputError(
      fmt::format("The fit's run.json is damaged, or does not go with its draws: {}. Fit it again.", reason));
}

Record read_record(const Fit& fit) {
  if (!is_regression(fit)) {
    throw InputError(
        "This needs a regression, fitted by glm and read with its run.json. Other models make their own "
        "predictions, as a Stan program does in its generated quantities.");
  }
  try {
    const auto json = nlohmann::json::parse(fit.model.json);
    Record record{.family = regression::choose_family(json.at("family").get<std::string>(),
                                                      json.at("link").get<std::string>()),
                  .coding = json.at("coding").dump(),
                  .origin = json.at("coding").at("table").dump(),
                  .weights = json.at("coding").at("weights"),
                  .prior_only = fit.model.name == prior_model_name,
                  .categories = json.value("categories", std::vector<std::string>()),
                  .groups = json.value("groups", std::vector<GroupRecord>())};
    if (record.family.has_categories() && record.categories.size() < 2)
      refuse_damaged("it lacks the categories");
    return record;
  } catch (const nlohmann::json::exception& error) {
    refuse_damaged(error.what());
  }
}

}  // namespace prediction

bool is_regression(const Fit& fit) {
  const auto json = nlohmann::json::parse(fit.model.json, nullptr, false);
  return json.contains("coding") && json.contains("family");
}

Table read_fitted_data(const Fit& fit, Executor& executor, std::span<const std::string> more) {
  return read_origin(prediction::read_record(fit).origin, make_prediction_table_options(fit, {}, more),
                     executor);
}

void require_fitted_data(const Fit& fit, const Table& table) {
  require_origin(prediction::read_record(fit).origin, table);
}

std::vector<std::string> prediction_columns(const Fit& fit) {
  return coded_columns(prediction::read_record(fit).coding, true);
}

TableOptions make_prediction_table_options(const Fit& fit, TableOptions table,
                                           std::span<const std::string> more, bool is_fitted_table) {
  const prediction::Record record = prediction::read_record(fit);
  const TableOptions fitted = get_origin_options(record.origin);
  table.columns = coded_columns(record.coding, true);
  table.label_columns = get_coded_label_columns(record.coding);
  table.columns.insert(table.columns.end(), more.begin(), more.end());
  table.label_columns->insert(table.label_columns->end(), more.begin(), more.end());
  table.na.insert(table.na.end(), fitted.na.begin(), fitted.na.end());
  table.keep_totals = !is_fitted_table || fitted.keep_totals;
  if (is_fitted_table && table.encoding.empty()) table.encoding = fitted.encoding;
  return table;
}

}  // namespace halfturn
