// Applies a fit's coding to a table, and turns the linear predictors of its rows into what is asked for.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/names.hpp"
#include "base/text.hpp"
#include "design/apply.hpp"
#include "halfturn/error.hpp"
#include "halfturn/predict.hpp"
#include "predict/linear.hpp"
#include "predict/outcome.hpp"
#include "predict/rows.hpp"

namespace halfturn {
namespace {

using prediction::Record;
using regression::FamilyName;

constexpr std::array<std::string_view, 4> quantity_names{"linear", "mean", "response", "log_likelihood"};
constexpr std::array<std::string_view, 3> new_group_names{"refuse", "draw", "zero"};

/// Keys that no chain of a run has, so that a fit's seed can serve its predictions too.
constexpr std::uint64_t response_stream = ~std::uint64_t{0};
constexpr std::uint64_t group_stream = response_stream - 1;

bool has_whole_column(const Table& table, const std::string& name) {
  const auto column = std::ranges::find(table.columns, name, &TableColumn::name);
  return column != table.columns.end() && column->type == ColumnType::numeric &&
         std::ranges::none_of(column->values, [](double value) { return std::isnan(value); });
}

/// A binomial's trials are part of its response, which is therefore read if it is all there.
bool reads_response(const Record& record, const Table& table, const PredictOptions& options) {
  if (options.observed) return true;
  if (record.family.name != FamilyName::binomial || !options.trials.empty()) return false;
  const std::vector<std::string> predictors = coded_columns(record.coding, false, options.groups);
  return std::ranges::all_of(
      coded_columns(record.coding, true, options.groups), [&](const std::string& name) {
        return std::ranges::binary_search(predictors, name) || has_whole_column(table, name);
      });
}

/// For each row of the table; empty unless a column is named.
std::vector<double> named_trials(const Record& record, const Table& table, const PredictOptions& options) {
  if (options.trials.empty()) return {};
  if (record.family.name != FamilyName::binomial || options.observed) {
    throw InputError("--trials is for new rows of a binomial fit, whose response is not read. Leave it out.");
  }
  const auto column = std::ranges::find(table.columns, options.trials, &TableColumn::name);
  if (column == table.columns.end() || column->type != ColumnType::numeric) {
    throw InputError(fmt::format("The table has no column of numbers named {}, to give the trials.",
                                 quote(options.trials)));
  }
  return column->values;
}

/// As in R, a binomial response may be a share of successes whose weight is its trials.
std::vector<Observation> observations_of(const Design& design, FamilyName family) {
  const Response& response = design.response;
  const bool shares = family == FamilyName::binomial && response.failures.empty() &&
                      std::ranges::any_of(response.values, [](double y) { return y > 0 && y < 1; });
  std::vector<Observation> rows(response.values.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double y = response.values[row];
    const double weight = design.weights.empty() ? 1 : design.weights[row];
    rows[row] = shares ? Observation{std::round(y * weight), std::round(weight), 1}
                       : Observation{y, response.failures.empty() ? 1 : y + response.failures[row], weight};
  }
  return rows;
}

/// Refuses new groups, or says what becomes of them.
void treat_new_groups(Design& design, NewGroups choice) {
  for (const Grouping& grouping : design.groupings) {
    const auto is_new = [&](std::size_t level) { return level >= grouping.fitted_levels; };
    const auto first = std::ranges::find_if(grouping.index, is_new);
    if (first == grouping.index.end()) continue;
    const std::size_t others = grouping.levels.size() - grouping.fitted_levels - 1;
    const std::string found = fmt::format("In row {}, {} is {}, a group that the fit never saw{}.",
                                          design.row_number(first - grouping.index.begin()),
                                          quote(grouping.label), quote(grouping.levels[*first]),
                                          others == 0 ? "" : fmt::format(" (one of {})", others + 1));
    if (choice == NewGroups::refuse) {
      throw InputError(found +
                       " If it is meant to be new, choose --new-groups draw, to draw its effects from the "
                       "distribution of groups, or --new-groups zero, for the typical group.");
    }
    design.notes.emplace_back(
        "new_groups", found + (choice == NewGroups::draw
                                   ? " The effects of new groups are drawn from the distribution of groups."
                                   : " The effects of new groups are taken to be 0."));
  }
}

}  // namespace

struct Predictor::State {
  State(const Fit& fit, Table table, const PredictOptions& options, Executor& executor)
      : record(prediction::read_record(fit)),
        observed(options.observed),
        table_rows(table.rows()),
        seed(options.seed.value_or(fit.run.seed)),
        design(read_rows(std::move(table), options, executor)),
        parameters(fit.draws, options.draws, executor),
        linear(design, record, parameters, options.new_groups == NewGroups::draw,
               make_key(seed, group_stream, 0)),
        outcome(prediction::make_outcome(record, parameters)) {}

  /// Also sets `observations`.
  Design read_rows(Table table, const PredictOptions& options, Executor& executor) {
    const std::vector<double> trials = named_trials(record, table, options);
    const bool with_response = reads_response(record, table, options);
    Design rows = apply_coding(record.coding, std::move(table), with_response, executor, options.groups);
    treat_new_groups(rows, options.new_groups);
    if (record.prior_only) rows.notes.emplace_back("prior_only", "These predictions are from the PRIOR.");
    if (with_response) {
      regression::check_response(rows, record.family);
      observations = observations_of(rows, record.family.name);
    } else if (record.family.name == FamilyName::binomial && trials.empty()) {
      rows.notes.emplace_back("single_trial",
                              "Each response is of one trial. For more, name their column with --trials.");
    }
    for (std::size_t row = 0; row < rows.rows && !trials.empty(); ++row) {
      const double count = trials[rows.row_number(row) - 1];
      if (!(count >= 0 && count < 0x1p53 && count == std::floor(count))) {
        throw InputError(
            fmt::format("In row {}, {} is {}, but trials must be whole numbers that are not negative.",
                        rows.row_number(row), quote(options.trials), count));
      }
      observations.push_back({.trials = count});
    }
    return rows;
  }

  /// From the row's linear predictors to its outputs, which it returns the start of.
  const double* transform(Quantity quantity, std::size_t row, const double* predictors,
                          std::span<double> room) const {
    const std::span<double> first = room.first(parameters.stride());
    const Observation observation = observations.empty() ? Observation{} : observations[row];
    if (quantity == Quantity::linear) return predictors;
    if (quantity == Quantity::log_likelihood) {
      outcome->log_density(predictors, observation.response, observation.trials, first);
      if (observation.weight == 1) return first.data();
      for (double& value : first) value *= observation.weight;
      return first.data();
    }
    outcome->mean(predictors, room);
    if (quantity == Quantity::response) {
      Random random(make_key(seed, response_stream, design.row_number(row)));
      outcome->simulate(observation.trials, random, room);
    }
    return room.data();
  }

  Record record;
  bool observed;
  std::size_t table_rows;
  std::uint64_t seed;
  std::vector<Observation> observations;  ///< Empty if there are neither responses nor trials.
  Design design;
  prediction::ParameterDraws parameters;
  prediction::Linear linear;
  std::unique_ptr<prediction::Outcome> outcome;
};

Predictor::Predictor(const Fit& fit, Table table, const PredictOptions& options, Executor& executor)
    : state_(std::make_shared<State>(fit, std::move(table), options, executor)) {}

std::size_t Predictor::rows() const { return state_->design.rows; }
std::size_t Predictor::table_row(std::size_t row) const { return state_->design.row_number(row) - 1; }
std::size_t Predictor::table_rows() const { return state_->table_rows; }
std::size_t Predictor::draws() const { return state_->parameters.count(); }
const std::vector<Message>& Predictor::notes() const { return state_->design.notes; }
const std::string& Predictor::response_label() const { return state_->design.response.label; }
const std::vector<std::string>& Predictor::categories() const { return state_->record.categories; }

bool Predictor::discrete() const {
  const regression::FamilyChoice family = state_->record.family;
  return family.binary() || family.counts() || family.has_categories();
}

Observation Predictor::observed(std::size_t row) const {
  if (!state_->observed) throw InputError("The response was not read. Set PredictOptions::observed.");
  return state_->observations.at(row);
}

std::vector<std::string> Predictor::outputs(Quantity quantity) const {
  const std::vector<std::string>& names = categories();
  if (quantity == Quantity::mean && !names.empty()) return names;
  if (quantity == Quantity::linear && state_->record.family.name == FamilyName::categorical)
    return {names.begin() + 1, names.end()};
  return {""};
}

void Predictor::visit(Quantity quantity, std::size_t first, std::size_t count, const Visitor& visitor) const {
  if (first > rows() || count > rows() - first) throw InputError("The predictor has no such rows.");
  if (quantity == Quantity::log_likelihood) observed(0);
  const State& state = *state_;
  const std::size_t stride = state.parameters.stride();
  const std::size_t width = state.linear.predictors() * stride;
  const std::size_t output_count = outputs(quantity).size();
  // Enough rows to share the coefficients' loads, and few enough to stay in the second-level cache.
  const std::size_t together = std::min(count, std::clamp<std::size_t>(32'768 / width, 1, 64));
  AlignedVector<double> predictors(together * width);
  AlignedVector<double> room(std::max<std::size_t>(1, categories().size()) * stride);
  for (std::size_t start = first; start < first + count; start += together) {
    const std::size_t size = std::min(together, first + count - start);
    state.linear.compute(start, size, predictors);
    for (std::size_t k = 0; k < size; ++k) {
      const double* values = state.transform(quantity, start + k, &predictors[k * width], room);
      for (std::size_t output = 0; output < output_count; ++output) {
        visitor(start + k, output, {values + output * stride, draws()});
      }
    }
  }
}

void Predictor::fill(Quantity quantity, std::span<double> values, Executor& executor) const {
  const std::size_t output_count = outputs(quantity).size();
  if (values.size() != rows() * output_count * draws())
    throw InputError("The array must hold rows x outputs x draws numbers.");
  prediction::for_rows(executor, rows(), draws(), [&](std::size_t first, std::size_t count) {
    visit(quantity, first, count, [&](std::size_t row, std::size_t output, std::span<const double> drawn) {
      std::ranges::copy(drawn, &values[(row * output_count + output) * drawn.size()]);
    });
  });
}

std::string_view to_string(Quantity quantity) { return quantity_names[static_cast<std::size_t>(quantity)]; }
Quantity parse_quantity(std::string_view name) { return parse_name<Quantity>(name, quantity_names, "type"); }
NewGroups parse_new_groups(std::string_view name) {
  return parse_name<NewGroups>(name, new_group_names, "choice for new groups");
}

}  // namespace halfturn
